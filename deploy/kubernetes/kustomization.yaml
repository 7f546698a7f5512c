# One organisation's services, in the namespace of its peers. docs/deploy.md lists the Secrets.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - signer.yaml
  - registry.yaml
  - guard.yaml
  - network-policies.yaml

images:
  - name: selvage
    newName: registry.example.com/selvage
    newTag: 1.0.0

# Each name gets a hash of the content, so a change restarts the pods that read it.
configMapGenerator:
  - name: selvage-channel
    files:
      - config/trust.yaml # yours to add
      - config/profile.yaml
  - name: selvage-guard
    files:
      - config/guard.yaml
  - name: selvage-registry
    literals:
      - CHAINCODE_ID=selvage-registry:REPLACE_WITH_ITS_HASH
