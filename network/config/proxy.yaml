# The proxy of every client. Paths are relative to its folder.
listeners:
@LISTENERS@
channels:
  - trust: trust.yaml
    profile: ../../org1-user1.yaml
signers:
  - url: "@SIGNER@"
    token_file: token
state: proxy.db
operations: @OPERATIONS_ADDRESS@
