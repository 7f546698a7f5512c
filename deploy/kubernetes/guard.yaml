apiVersion: v1
kind: Service
metadata:
  name: selvage-guard
spec:
  selector: {app.kubernetes.io/name: selvage-guard}
  # A guard with a stale view is not ready, but still relays queries, and in observe everything.
  publishNotReadyAddresses: true
  ports:
    - {name: chaincode, port: 9999, targetPort: chaincode}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: selvage-guard
spec:
  replicas: 1
  serviceName: selvage-guard
  podManagementPolicy: Parallel # so that an update replaces a pod that is not ready
  selector:
    matchLabels: {app.kubernetes.io/name: selvage-guard}
  template:
    metadata:
      labels: {app.kubernetes.io/name: selvage-guard, app.kubernetes.io/part-of: selvage}
    spec:
      terminationGracePeriodSeconds: 15 # it waits 5 s for the calls under way
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch # or each start gives the group access to the state
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: guard
          image: selvage
          args: [guard, --config=/etc/selvage/guard/guard.yaml]
          ports:
            - {name: chaincode, containerPort: 9999}
            - {name: operations, containerPort: 9444}
          livenessProbe:
            httpGet: {path: /healthz, port: operations}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: operations}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: 250m, memory: 128Mi}
            limits: {memory: 1Gi} # one message may be 100 MiB
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: state, mountPath: /var/lib/selvage}
            - {name: config, mountPath: /etc/selvage/guard, readOnly: true}
            - {name: tls, mountPath: /etc/selvage/tls, readOnly: true}
            - {name: channel, mountPath: /etc/selvage/channel, readOnly: true}
            - {name: member, mountPath: /etc/selvage/member, readOnly: true}
      volumes:
        - name: config
          configMap: {name: selvage-guard}
        - name: tls
          secret: {secretName: selvage-guard-tls, defaultMode: 288, optional: true}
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
        name: state # it remembers revocations
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 1Gi}
