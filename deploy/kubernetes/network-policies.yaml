# Give your own pods the label selvage-role: peer, application or chaincode.
# Prometheus is taken to run in the namespace `monitoring`.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: selvage-signer
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: selvage-signer}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {selvage-role: application}
        - podSelector:
            matchLabels: {selvage-role: peer} # for an endorser in its pod
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
      ports: [{port: 7800}]
  egress:
    - to:
        - podSelector:
            matchLabels: {selvage-role: peer}
      ports: [{port: 7051}]
    - ports: [{port: 53, protocol: UDP}, {port: 53}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: selvage-registry
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: selvage-registry}
  policyTypes: [Ingress, Egress] # it dials nothing
  ingress:
    - from:
        - podSelector:
            matchLabels: {selvage-role: peer}
      ports: [{port: 9999}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: selvage-guard
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: selvage-guard}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {selvage-role: peer}
      ports: [{port: 9999}]
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
      ports: [{port: 9444}]
  egress:
    - to:
        - podSelector:
            matchLabels: {selvage-role: peer}
      ports: [{port: 7051}]
    - to:
        - podSelector:
            matchLabels: {selvage-role: chaincode}
      ports: [{port: 9999}]
    - ports: [{port: 53, protocol: UDP}, {port: 53}]
---
# Policies add up, so this holds only while no other one admits the peers to these pods.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: selvage-guarded-chaincode
spec:
  podSelector:
    matchLabels: {selvage-role: chaincode}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: selvage-guard}
      ports: [{port: 9999}]
