version: 1
chaincode: asset
mode: enforce
listen: 127.0.0.1:9999
package_id: asset_1.0:9c1b
tls_cert: msp/signcerts/cert.pem
tls_key: msp/keystore/priv_sk
tls_client_ca: msp/signcerts/cert.pem
upstream:
  address: 127.0.0.1:9998
  package_id: inner_1.0:77aa
  tls_ca: msp/signcerts/cert.pem
  tls_server_name: asset.example.com
  tls_client_cert: msp/signcerts/cert.pem
  tls_client_key: msp/keystore/priv_sk
channels:
  - trust: trust.yaml
    profile: profile.yaml
pass_other_channels: true
state: ../guard-state.db
operations: 127.0.0.1:9997
max_seal_age: 2m
max_view_age: 20s
poll_interval: 500ms
