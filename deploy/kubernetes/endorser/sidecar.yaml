# A patch for a peer's Deployment or StatefulSet. In the peer's pod, the endorser reaches it on loopback.
spec:
  template:
    spec:
      containers:
        - name: selvage-endorser
          image: registry.example.com/selvage:1.0.0
          args: [endorser, --config=/etc/selvage/endorser/endorser.yaml]
          ports:
            - {name: endorser, containerPort: 7151}
            - {name: endorser-ops, containerPort: 9445}
          # It has no readiness probe, or a signer's outage would take the peer out of its Service.
          livenessProbe:
            httpGet: {path: /healthz, port: endorser-ops}
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: {cpu: 100m, memory: 64Mi}
            limits: {memory: 1Gi} # one message may be 100 MiB
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: selvage-endorser, mountPath: /etc/selvage/endorser, readOnly: true}
            - {name: selvage-endorser-secrets, mountPath: /etc/selvage/endorser-secrets, readOnly: true}
      volumes:
        - name: selvage-endorser
          configMap: {name: selvage-endorser}
        - name: selvage-endorser-secrets
          secret: {secretName: selvage-endorser, defaultMode: 288} # 0440, so the pod needs an fsGroup
