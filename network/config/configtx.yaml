# For configtxgen. The capabilities are the newest that Fabric 2.5 and 3.x both have.
Profiles:
  Channel:
    Capabilities: {V2_0: true}
    Policies: &group_policies
      Readers: {Type: ImplicitMeta, Rule: ANY Readers}
      Writers: {Type: ImplicitMeta, Rule: ANY Writers}
      Admins: {Type: ImplicitMeta, Rule: MAJORITY Admins}

    Application:
      Capabilities: {V2_5: true}
      Policies:
        <<: *group_policies
        # Each transaction needs two organisations: both, or any two of three.
        Endorsement: {Type: ImplicitMeta, Rule: MAJORITY Endorsement}
        LifecycleEndorsement: {Type: ImplicitMeta, Rule: MAJORITY Endorsement}
      Organizations:
@PEER_ORGANIZATIONS@

    Orderer:
      Capabilities: {V2_0: true}
      Policies:
        <<: *group_policies
        BlockValidation: {Type: ImplicitMeta, Rule: ANY Writers}
      BatchTimeout: @BATCH_TIMEOUT@
      BatchSize:
        MaxMessageCount: @BATCH_SIZE@
        PreferredMaxBytes: 8 MB
        AbsoluteMaxBytes: 64 MB
      OrdererType: etcdraft
      EtcdRaft:
        Consenters:
          - Host: 127.0.0.1
            Port: @orderer0@
            ServerTLSCert: &tls0 identities/ordererOrganizations/example.com/orderers/orderer0.example.com/tls/server.crt
            ClientTLSCert: *tls0
          - Host: 127.0.0.1
            Port: @orderer1@
            ServerTLSCert: &tls1 identities/ordererOrganizations/example.com/orderers/orderer1.example.com/tls/server.crt
            ClientTLSCert: *tls1
          - Host: 127.0.0.1
            Port: @orderer2@
            ServerTLSCert: &tls2 identities/ordererOrganizations/example.com/orderers/orderer2.example.com/tls/server.crt
            ClientTLSCert: *tls2
      Organizations:
        - Name: OrdererMSP
          ID: OrdererMSP
          MSPDir: identities/ordererOrganizations/example.com/msp
          OrdererEndpoints:
            - 127.0.0.1:@orderer0@
            - 127.0.0.1:@orderer1@
            - 127.0.0.1:@orderer2@
          Policies:
            Readers: {Type: Signature, Rule: "OR('OrdererMSP.member')"}
            Writers: {Type: Signature, Rule: "OR('OrdererMSP.orderer')"}
            Admins: {Type: Signature, Rule: "OR('OrdererMSP.admin')"}
