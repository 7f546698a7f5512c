    # Behind a gate. The other orderers still dial the old port, which now serves them alone.
    ListenAddress: 127.0.0.1
    ListenPort: @PORT@
    ServerCertificate: tls/server.crt
    ServerPrivateKey: tls/server.key
    ClientCertificate: tls/server.crt
    ClientPrivateKey: tls/server.key
    RootCAs: [tls/ca.crt]
