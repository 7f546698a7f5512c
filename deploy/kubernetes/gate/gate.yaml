mode: observe
listen: 0.0.0.0:7150
tls_cert: /etc/selvage/gate-secrets/tls.crt
tls_key: /etc/selvage/gate-secrets/tls.key
orderer:
  address: localhost:7049
  tls_ca: /etc/selvage/gate-secrets/ca.crt
  # tls_server_name: orderer0    # unless the orderer's certificate names localhost
msp_id: OrdererMSP
msp_dir: /etc/selvage/gate-secrets/msp
trust: trust.yaml
state: /var/lib/selvage/gate
operations: 0.0.0.0:9450
