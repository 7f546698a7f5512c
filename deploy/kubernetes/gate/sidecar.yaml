# A patch for an orderer's Deployment or StatefulSet. In the orderer's pod, the gate reaches it on loopback.
spec:
  template:
    spec:
      containers:
        - name: selvage-gate
          image: registry.example.com/selvage:1.0.0
          args: [gate, --config=/etc/selvage/gate/gate.yaml]
          ports:
            - {name: gate, containerPort: 7150}
            - {name: gate-ops, containerPort: 9450}
          # It has no readiness probe. A gate is not ready without a leader, and there is none while the
          # orderers' Services have no endpoints.
          livenessProbe:
            httpGet: {path: /healthz, port: gate-ops}
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: {cpu: 100m, memory: 64Mi}
            limits: {memory: 2Gi} # one message may be 100 MiB, and five may wait
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: selvage-gate, mountPath: /etc/selvage/gate, readOnly: true}
            - {name: selvage-gate-secrets, mountPath: /etc/selvage/gate-secrets, readOnly: true}
            - {name: selvage-gate-state, mountPath: /var/lib/selvage}
      volumes:
        - name: selvage-gate
          configMap: {name: selvage-gate}
        - name: selvage-gate-secrets
          secret:
            secretName: selvage-gate
            defaultMode: 288 # 0440, so the pod needs an fsGroup
            items:
              - {key: tls.crt, path: tls.crt}
              - {key: tls.key, path: tls.key}
              - {key: ca.crt, path: ca.crt}
              - {key: cert.pem, path: msp/signcerts/cert.pem}
              - {key: key.pem, path: msp/keystore/priv_sk}
        - name: selvage-gate-state
          persistentVolumeClaim: {claimName: selvage-gate} # one for each orderer
