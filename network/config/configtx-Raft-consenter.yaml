          - Host: 127.0.0.1
            Port: @PORT@
            ServerTLSCert: @FOLDER@/tls/server.crt
            ClientTLSCert: @FOLDER@/tls/server.crt
