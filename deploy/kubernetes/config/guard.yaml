chaincode: asset
mode: observe
package_id: asset_1.0:REPLACE_WITH_ITS_HASH
listen: 0.0.0.0:9999
# These must agree with the package's connection.json. For a package without TLS, remove all three.
tls_cert: /etc/selvage/tls/tls.crt
tls_key: /etc/selvage/tls/tls.key
tls_client_ca: /etc/selvage/tls/ca.crt
upstream: asset-chaincode:9999
state: /var/lib/selvage/guard.db
operations: 0.0.0.0:9444
channels:
  - trust: /etc/selvage/channel/trust.yaml
    profile: /etc/selvage/channel/profile.yaml
