        # One organisation of configtx.yaml.
        - Name: @MSP_ID@
          ID: @MSP_ID@
          MSPDir: @FOLDER@/msp
          AnchorPeers: [@ANCHOR_PEERS@]
          Policies:
            Readers: {Type: Signature, Rule: "OR('@MSP_ID@.member')"}
            Writers: {Type: Signature, Rule: "OR('@MSP_ID@.client', '@MSP_ID@.admin')"}
            Admins: {Type: Signature, Rule: "OR('@MSP_ID@.admin')"}
            Endorsement: {Type: Signature, Rule: "OR('@MSP_ID@.peer')"}
