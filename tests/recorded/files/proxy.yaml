version: 1
listeners:
  - listen: 127.0.0.1:9991
  - listen: 127.0.0.1:9992
    tls_cert: msp/signcerts/cert.pem
    tls_key: msp/keystore/priv_sk
    tls_client_ca: msp/signcerts/cert.pem
    token_file: ../keystores/token
    peer:
      address: 127.0.0.1:9051
      tls_ca: msp/signcerts/cert.pem
      tls_server_name: peer0.org2.example.com
      tls_client_cert: msp/signcerts/cert.pem
      tls_client_key: msp/keystore/priv_sk
    orderer: [127.0.0.1:7050, 127.0.0.1:8050]
channels:
  - trust: trust-v2.yaml
    profile: profile.yaml
signers:
  - url: https://127.0.0.1:7800
    token_file: ../keystores/token
    tls_ca: msp/signcerts/cert.pem
    tls_client_cert: msp/signcerts/cert.pem
    tls_client_key: msp/keystore/priv_sk
signer_timeout: 2s
mode: rollup
state: proxy.db
operations: 127.0.0.1:9993
request_timeout: 30s
