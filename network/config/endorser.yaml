# The endorser beside one peer. Paths are relative to its folder.
listen: @LISTEN@
@TLS@
peer: @PEER@
trust: trust.yaml
signers:
  - url: "@SIGNER@"
    token_file: token
operations: @OPERATIONS_ADDRESS@
