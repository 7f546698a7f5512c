# One orderer. Paths are relative to its folder. What is not here has Fabric's built-in default.
General:
  ListenAddress: 127.0.0.1
  ListenPort: @PORT@
  LocalMSPID: OrdererMSP
  LocalMSPDir: msp
  BootstrapMethod: none # Fabric 2.5 would look for a system channel
  TLS:
    Enabled: true
    Certificate: tls/server.crt
    PrivateKey: tls/server.key
    RootCAs: [tls/ca.crt]
    ClientAuthRequired: @MUTUAL_TLS@
  Cluster:
    @REPLICATION@
@CLUSTER@

ChannelParticipation:
  Enabled: true
  MaxRequestBodySize: 1 MB

Admin:
  ListenAddress: @ADMIN_ADDRESS@
  TLS:
    Enabled: true
    Certificate: tls/server.crt
    PrivateKey: tls/server.key
    ClientAuthRequired: true
    ClientRootCAs: [tls/ca.crt]

FileLedger:
  Location: data

Consensus:
  WALDir: data/raft/wal
  SnapDir: data/raft/snapshots

Operations:
  ListenAddress: @OPERATIONS_ADDRESS@

Metrics:
  Provider: prometheus
