# The guard in front of asset, for all four peers. Paths are relative to its folder.
chaincode: asset
mode: @MODE@
listen: @LISTEN@
package_id: @PACKAGE_ID@
upstream: @UPSTREAM@
state: guard.db
operations: @OPERATIONS_ADDRESS@
channels:
  - trust: trust.yaml
    profile: ../../org1-user1.yaml
