  # One organisation of identities.yaml.
  - Name: @NAME@
    Domain: @ORG@.example.com
    EnableNodeOUs: true
    Template: {Count: @PEER_COUNT@, SANS: [127.0.0.1, localhost]}
    Users: {Count: 1}
