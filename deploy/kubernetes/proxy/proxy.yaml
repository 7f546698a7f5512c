listeners:
  - listen: 127.0.0.1:7061 # the application's peer and orderer
channels:
  - trust: /etc/selvage/channel/trust.yaml
    profile: /etc/selvage/channel/profile.yaml
signers:
  - url: https://selvage-signer:7800
    token_file: /etc/selvage/proxy-secrets/token
    tls_ca: /etc/selvage/proxy-secrets/signer-ca.crt
state: /var/lib/selvage/proxy.db
operations: 0.0.0.0:9447
