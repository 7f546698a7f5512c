# Add this to compose.yaml for an endorser beside each peer. Each shares its peer's network, so it
# reaches the peer on loopback, and proxies reach it at the peer's name, on port 7151.
x-endorser: &endorser
  image: selvage:1.0.0
  pull_policy: never
  user: ${SELVAGE_USER:?source the file env that prepare wrote}
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  read_only: true
  command: [endorser, --config=/etc/selvage/endorser.yaml]
  depends_on: [signer]

services:
  endorser-org1:
    <<: *endorser
    network_mode: container:peer0.org1.example.com
    volumes:
      - ${SELVAGE_DIR:?}/endorser-org1.yaml:/etc/selvage/endorser.yaml:ro
      - ${SELVAGE_DIR:?}/trust.yaml:/etc/selvage/trust.yaml:ro
      - ${SELVAGE_DIR:?}/admin.token:/etc/selvage/signer.token:ro
      - ${SELVAGE_DIR:?}/signer/tls.crt:/etc/selvage/signer.crt:ro
      - ${PEER_ORGS:?}/org1.example.com/peers/peer0.org1.example.com/tls:/etc/selvage/tls:ro

  endorser-org2:
    <<: *endorser
    network_mode: container:peer0.org2.example.com
    volumes:
      - ${SELVAGE_DIR:?}/endorser-org2.yaml:/etc/selvage/endorser.yaml:ro
      - ${SELVAGE_DIR:?}/trust.yaml:/etc/selvage/trust.yaml:ro
      - ${SELVAGE_DIR:?}/admin.token:/etc/selvage/signer.token:ro
      - ${SELVAGE_DIR:?}/signer/tls.crt:/etc/selvage/signer.crt:ro
      - ${PEER_ORGS:?}/org2.example.com/peers/peer0.org2.example.com/tls:/etc/selvage/tls:ro
