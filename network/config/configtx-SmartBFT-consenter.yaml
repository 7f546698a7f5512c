        - ID: @ID@
          Host: 127.0.0.1
          Port: @PORT@
          MSPID: OrdererMSP
          Identity: @FOLDER@/msp/signcerts/@NAME@.example.com-cert.pem
          ServerTLSCert: @FOLDER@/tls/server.crt
          ClientTLSCert: @FOLDER@/tls/server.crt
