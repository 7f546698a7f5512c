# A patch for an application's Deployment. In its pod, only the application can reach the proxy.
spec:
  template:
    spec:
      containers:
        - name: selvage-proxy
          image: registry.example.com/selvage:1.0.0
          args: [proxy, --config=/etc/selvage/channel/proxy.yaml]
          ports:
            - {name: proxy-ops, containerPort: 9447}
          # It has no readiness probe, or a signer's outage would stop the application's queries too.
          livenessProbe:
            httpGet: {path: /healthz, port: proxy-ops}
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
            - {name: selvage-proxy, mountPath: /etc/selvage/channel, readOnly: true}
            - {name: selvage-proxy-secrets, mountPath: /etc/selvage/proxy-secrets, readOnly: true}
            - {name: selvage-member, mountPath: /etc/selvage/member, readOnly: true}
            - {name: selvage-proxy-state, mountPath: /var/lib/selvage}
      volumes:
        - name: selvage-proxy
          configMap: {name: selvage-proxy}
        - name: selvage-proxy-secrets
          secret: {secretName: selvage-proxy, defaultMode: 288} # 0440, so the pod needs an fsGroup
        - name: selvage-member
          secret:
            secretName: selvage-member
            defaultMode: 288
            items:
              - {key: cert.pem, path: signcerts/cert.pem}
              - {key: key.pem, path: keystore/key.pem}
              - {key: peer-ca.crt, path: peer-ca.crt}
        - name: selvage-proxy-state
          emptyDir: {}
