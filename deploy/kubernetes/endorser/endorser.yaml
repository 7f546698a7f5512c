listen: 0.0.0.0:7151
tls_cert: /etc/selvage/endorser-secrets/tls.crt
tls_key: /etc/selvage/endorser-secrets/tls.key
peer:
  address: localhost:7051
  tls_ca: /etc/selvage/endorser-secrets/ca.crt
  # tls_server_name: org1-peer0    # unless the peer's certificate names localhost
trust: trust.yaml
signers:
  - url: https://selvage-signer:7800
    token_file: /etc/selvage/endorser-secrets/token
    tls_ca: /etc/selvage/endorser-secrets/signer-ca.crt
operations: 0.0.0.0:9445
