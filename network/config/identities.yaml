# For cryptogen. Every node is reached at the loopback address, so its certificate must name that.
OrdererOrgs:
  - Name: Orderer
    Domain: example.com
    EnableNodeOUs: true
    Template: {Count: @ORDERER_COUNT@, SANS: [127.0.0.1, localhost]}

PeerOrgs:
@PEER_ORGANIZATIONS@
