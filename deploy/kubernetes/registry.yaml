apiVersion: v1
kind: Service
metadata:
  name: selvage-registry
spec:
  selector: {app.kubernetes.io/name: selvage-registry}
  ports:
    - {name: chaincode, port: 9999, targetPort: chaincode}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: selvage-registry
spec:
  replicas: 2 # it has no files, and a peer that loses one dials the other
  selector:
    matchLabels: {app.kubernetes.io/name: selvage-registry}
  template:
    metadata:
      labels: {app.kubernetes.io/name: selvage-registry, app.kubernetes.io/part-of: selvage}
    spec:
      terminationGracePeriodSeconds: 10
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: registry
          image: selvage
          args:
            - registry
            - --listen=0.0.0.0:9999
            - --tls-cert=/etc/selvage/tls/tls.crt
            - --tls-key=/etc/selvage/tls/tls.key
            - --tls-client-ca=/etc/selvage/tls/ca.crt
          envFrom:
            - configMapRef: {name: selvage-registry}
          ports:
            - {name: chaincode, containerPort: 9999}
          livenessProbe:
            tcpSocket: {port: chaincode}
          readinessProbe:
            tcpSocket: {port: chaincode}
            periodSeconds: 5
          resources:
            requests: {cpu: 50m, memory: 64Mi}
            limits: {memory: 1Gi} # it takes in up to 512 MiB of transactions
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tls, mountPath: /etc/selvage/tls, readOnly: true}
      volumes:
        - name: tls
          secret: {secretName: selvage-registry-tls, defaultMode: 288} # 0440
