      # SmartBFT's part of configtx.yaml.
      OrdererType: BFT
      SmartBFT:
        RequestBatchMaxCount: @BATCH_SIZE@
        RequestBatchMaxInterval: @BATCH_TIMEOUT@
        IncomingMessageBufferSize: 200
        RequestPoolSize: 100000
        RequestForwardTimeout: 1s
        RequestComplainTimeout: 20s
        RequestAutoRemoveTimeout: 3m
        ViewChangeResendInterval: 5s
        ViewChangeTimeout: 20s
        LeaderHeartbeatTimeout: 10s # nothing is ordered for this long when the leader is stopped
        LeaderHeartbeatCount: 10
        CollectTimeout: 1s
        SyncOnStart: true
      ConsenterMapping:
@CONSENTERS@
