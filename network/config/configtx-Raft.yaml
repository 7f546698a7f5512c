      # Raft's part of configtx.yaml.
      OrdererType: etcdraft
      EtcdRaft:
        Consenters:
@CONSENTERS@
