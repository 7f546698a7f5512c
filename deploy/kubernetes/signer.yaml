apiVersion: v1
kind: Service
metadata:
  name: selvage-signer
spec:
  selector: {app.kubernetes.io/name: selvage-signer}
  ports:
    - {name: https, port: 7800, targetPort: https}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: selvage-signer
spec:
  replicas: 1 # a second one would make a keystore of its own, with none of the first one's keys
  serviceName: selvage-signer
  podManagementPolicy: Parallel # so that an update replaces a pod that is not ready
  selector:
    matchLabels: {app.kubernetes.io/name: selvage-signer}
  template:
    metadata:
      labels: {app.kubernetes.io/name: selvage-signer, app.kubernetes.io/part-of: selvage}
    spec:
      terminationGracePeriodSeconds: 40 # the drain's delay, 10 s for requests, and the roll-ups
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch # or each start gives the group access to the state
        seccompProfile: {type: RuntimeDefault}
      initContainers:
        # The first token is dropped, as it would stay in the log. `signer recover` gives you one.
        - name: init
          image: selvage
          command:
            - sh
            - -c
            - >-
              test -e /var/lib/selvage/signer.db ||
              selvage signer init --keystore=/var/lib/selvage/signer.db
              --key-file=/etc/selvage/keystore/signer.key >/dev/null
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: state, mountPath: /var/lib/selvage}
            - {name: keystore-key, mountPath: /etc/selvage/keystore, readOnly: true}
      containers:
        - name: signer
          image: selvage
          args:
            - signer
            - --listen=0.0.0.0:7800
            - --keystore=/var/lib/selvage/signer.db
            - --key-file=/etc/selvage/keystore/signer.key
            - --tls-cert=/etc/selvage/tls/tls.crt
            - --tls-key=/etc/selvage/tls/tls.key
            - --rollup-trust=/etc/selvage/channel/trust.yaml
            - --rollup-profile=/etc/selvage/channel/profile.yaml
            - --rollup-drain-timeout=15s
            - --drain-delay=5s
            - --workers=$(CPU_LIMIT) # by itself it would count the node's cores
            - --cached-keys=128 # fits in Linux's usual 8 MiB of locked memory
          env:
            - name: CPU_LIMIT
              valueFrom:
                resourceFieldRef: {resource: limits.cpu}
          ports:
            - {name: https, containerPort: 7800}
          startupProbe:
            httpGet: {path: /healthz, port: https, scheme: HTTPS}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: https, scheme: HTTPS}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: https, scheme: HTTPS}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: 500m, memory: 256Mi}
            limits: {cpu: "2", memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: state, mountPath: /var/lib/selvage}
            - {name: keystore-key, mountPath: /etc/selvage/keystore, readOnly: true}
            - {name: tls, mountPath: /etc/selvage/tls, readOnly: true}
            - {name: channel, mountPath: /etc/selvage/channel, readOnly: true}
            - {name: member, mountPath: /etc/selvage/member, readOnly: true}
      volumes:
        - name: keystore-key
          secret: {secretName: selvage-keystore-key, defaultMode: 288}
        - name: tls
          secret: {secretName: selvage-signer-tls, defaultMode: 288}
        - name: channel
          configMap: {name: selvage-channel}
        - name: member
          secret:
            secretName: selvage-member
            defaultMode: 288 # 0440
            items:
              - {key: cert.pem, path: signcerts/cert.pem}
              - {key: key.pem, path: keystore/key.pem}
              - {key: peer-ca.crt, path: peer-ca.crt}
  volumeClaimTemplates:
    - metadata:
        name: state
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi} # the signing log takes about 350 bytes a seal
