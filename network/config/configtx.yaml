# For configtxgen. The capabilities are the newest that Fabric 2.5 and 3.x both have,
# except that SmartBFT needs V3_0.
Profiles:
  Channel:
    Capabilities: {@CAPABILITY@: true}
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
@CONSENSUS@
      Organizations:
        - Name: OrdererMSP
          ID: OrdererMSP
          MSPDir: identities/ordererOrganizations/example.com/msp
          OrdererEndpoints: [@ENDPOINTS@]
          Policies:
            Readers: {Type: Signature, Rule: "OR('OrdererMSP.member')"}
            Writers: {Type: Signature, Rule: "OR('OrdererMSP.orderer')"}
            Admins: {Type: Signature, Rule: "OR('OrdererMSP.admin')"}
