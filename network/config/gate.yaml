# The gate in front of one orderer. Paths are relative to its folder.
mode: @MODE@
listen: @LISTEN@
@TLS@
orderer:
  address: @ORDERER@
  tls_ca: @FOLDER@/tls/ca.crt
msp_id: OrdererMSP
msp_dir: @FOLDER@/msp
trust: trust.yaml
unknown_channels: pass # those of `net channel`
state: state
operations: @OPERATIONS_ADDRESS@
