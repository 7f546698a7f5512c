# One peer. Paths are relative to its folder. What is not here has Fabric's built-in default.
# There is no `vm` section, so the peer never looks for Docker.
peer:
  id: @NAME@
  networkId: selvage
  address: @ADDRESS@
  listenAddress: @ADDRESS@
  chaincodeListenAddress: @CHAINCODE_ADDRESS@
  fileSystemPath: data

  localMspId: @MSP_ID@
  mspConfigPath: msp
  authentication: {timewindow: 15m}
  BCCSP:
    Default: SW
    SW: {Hash: SHA2, Security: 256}
  tls:
    enabled: true
    cert: {file: tls/server.crt}
    key: {file: tls/server.key}
    rootcert: {file: tls/ca.crt}
    clientAuthRequired: @MUTUAL_TLS@
    clientRootCAs: {files: [../../identities/tls-cas.pem]}

  gateway: {enabled: true}
  discovery:
    enabled: true
    authCacheEnabled: true
    authCacheMaxSize: 1000
    authCachePurgeRetentionRatio: 0.75
  client: {connTimeout: 30s} # for the `peer` command, on a machine that is busy

  # Every peer takes its blocks from the orderers, and soon tries again when one is away.
  deliveryclient:
    blockGossipEnabled: false
    reConnectBackoffThreshold: 2s
  gossip:
    bootstrap: @FIRST_PEER@
    externalEndpoint: @ADDRESS@
    orgLeader: true
    useLeaderElection: false
    # blockGossipEnabled governs only sending. With no buffer, a gossiped block is not taken either,
    # so nobody can feed this peer around the gates.
    state: {enabled: false, blockBufferSize: 0}
    # Shorter than Fabric's 25 s, 5 s and 4 s, for which a start would have to wait.
    reconnectInterval: 2s
    membershipTrackerInterval: 500ms
    publishStateInfoInterval: 250ms
    pvtData:
      pullRetryThreshold: 60s
      pushAckTimeout: 3s
      reconciliationEnabled: true
      reconcileSleepInterval: 1m
      reconcileBatchSize: 10
      transientstoreMaxBlockRetention: 20000
      implicitCollectionDisseminationPolicy: {requiredPeerCount: 0, maxPeerCount: 1}

  handlers:
    authFilters: [{name: DefaultAuth}, {name: ExpirationCheck}]
    decorators: [{name: DefaultDecorator}]
    endorsers:
      escc: {name: DefaultEndorsement}
    validators:
      vscc: {name: DefaultValidation}

chaincode:
  mode: net
  logging: {level: info, shim: warning}
  executetimeout: 30s
  installTimeout: 60s
  startuptimeout: 30s # how long a call hangs when a service registers under the wrong id
  externalBuilders:
    - {name: service, path: ../../builder}
  system: {_lifecycle: enable, cscc: enable, lscc: enable, qscc: enable}
  runtimeParams: # from Fabric 3.1
    useWriteBatch: true
    maxSizeWriteBatch: 1000
    useGetMultipleKeys: true
    maxSizeGetMultipleKeys: 1000

ledger:
  history: {enableHistoryDatabase: true}
  state:
    stateDatabase: @DATABASE@
    totalQueryLimit: 100000
    couchDBConfig:
      couchDBAddress: "@COUCHDB_ADDRESS@"
      username: admin
      password: "@COUCHDB_PASSWORD@"
      requestTimeout: 35s
      maxRetries: 3
      maxRetriesOnStartup: 10
      cacheSize: 64

operations:
  listenAddress: @OPERATIONS_ADDRESS@

metrics:
  provider: prometheus
