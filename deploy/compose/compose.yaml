# Selvage beside a running test network of fabric-samples. `prepare` writes the files and variables.
name: selvage

x-selvage: &selvage
  image: selvage:1.0.0
  pull_policy: never
  user: ${SELVAGE_USER:?source the file env that prepare wrote} # who owns the network's keys
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  read_only: true
  networks: [fabric]

# The mode is an argument, as `up` replaces a container whose command has changed.
x-guard: &guard
  <<: *selvage
  command: [guard, --config=/etc/selvage/guard.yaml, "--mode=${GUARD_MODE:-observe}"]
  depends_on: [registry, chaincode]

services:
  registry:
    <<: *selvage
    command: [registry, --listen, "0.0.0.0:9999", --id, "${REGISTRY_ID:?}"]
    networks:
      fabric:
        aliases: [peer0org1_selvage-registry_ccaas, peer0org2_selvage-registry_ccaas]

  # It is not on the peers' network, so only the guards reach it.
  chaincode:
    image: ${CHAINCODE:?}_ccaas_image:latest
    pull_policy: never
    environment:
      CHAINCODE_SERVER_ADDRESS: 0.0.0.0:9999
      CHAINCODE_ID: ${CHAINCODE_ID:?}
      CORE_CHAINCODE_ID_NAME: ${CHAINCODE_ID:?}
    networks: [guarded]

  guard-org1:
    <<: *guard
    volumes:
      - ${SELVAGE_DIR:?}/guard.yaml:/etc/selvage/guard.yaml:ro
      - ${SELVAGE_DIR:?}/guard-org1:/var/lib/selvage
      - ${SELVAGE_DIR:?}/trust.yaml:/etc/selvage/trust.yaml:ro
      - ${SELVAGE_DIR:?}/org1:/etc/selvage/peer:ro
    ports: ["127.0.0.1:7811:9444"]
    networks:
      guarded: {}
      fabric:
        aliases: ["peer0org1_${CHAINCODE:?}_ccaas"]

  guard-org2:
    <<: *guard
    volumes:
      - ${SELVAGE_DIR:?}/guard.yaml:/etc/selvage/guard.yaml:ro
      - ${SELVAGE_DIR:?}/guard-org2:/var/lib/selvage
      - ${SELVAGE_DIR:?}/trust.yaml:/etc/selvage/trust.yaml:ro
      - ${SELVAGE_DIR:?}/org2:/etc/selvage/peer:ro
    ports: ["127.0.0.1:7812:9444"]
    networks:
      guarded: {}
      fabric:
        aliases: ["peer0org2_${CHAINCODE:?}_ccaas"]

  signer:
    <<: *selvage
    command:
      - signer
      - --listen=0.0.0.0:7800
      - --keystore=/var/lib/selvage/signer.db
      - --key-file=/var/lib/selvage/signer.key
      - --tls-cert=/var/lib/selvage/tls.crt
      - --tls-key=/var/lib/selvage/tls.key
      - --rollup-trust=/etc/selvage/trust.yaml
      - --rollup-profile=/etc/selvage/peer/profile.yaml
    stop_grace_period: 30s # 10 s for requests, and 15 s for roll-ups
    volumes:
      - ${SELVAGE_DIR:?}/signer:/var/lib/selvage
      - ${SELVAGE_DIR:?}/trust.yaml:/etc/selvage/trust.yaml:ro
      - ${SELVAGE_DIR:?}/org1:/etc/selvage/peer:ro
    ports: ["127.0.0.1:7800:7800"]
    depends_on: [registry] # so it stops first, while it can still post

  audit:
    <<: *selvage
    command:
      - audit
      - --follow
      - --trust=/etc/selvage/trust.yaml
      - --profile=/etc/selvage/peer/profile.yaml
      - --state=/var/lib/selvage/audit.db
      - --operations=0.0.0.0:9470
    volumes:
      - ${SELVAGE_DIR:?}/audit:/var/lib/selvage
      - ${SELVAGE_DIR:?}/trust.yaml:/etc/selvage/trust.yaml:ro
      - ${SELVAGE_DIR:?}/org2:/etc/selvage/peer:ro
    ports: ["127.0.0.1:7813:9470"]

networks:
  fabric:
    name: fabric_test
    external: true
  guarded:
    internal: true
