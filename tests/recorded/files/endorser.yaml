version: 1
listen: 127.0.0.1:9994
tls_cert: msp/signcerts/cert.pem
tls_key: msp/keystore/priv_sk
tls_client_ca: msp/signcerts/cert.pem
peer:
  address: 127.0.0.1:7051
  link_is_protected: true
  tls_ca: msp/signcerts/cert.pem
  tls_server_name: peer0.org1.example.com
  tls_client_cert: msp/signcerts/cert.pem
  tls_client_key: msp/keystore/priv_sk
trust: trust-v2.yaml
signers:
  - url: https://127.0.0.1:7800
    token_file: ../keystores/token
    tls_ca: msp/signcerts/cert.pem
    tls_client_cert: msp/signcerts/cert.pem
    tls_client_key: msp/keystore/priv_sk
signer_timeout: 2s
mode: rollup
operations: 127.0.0.1:9995
