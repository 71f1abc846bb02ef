# One daemon. A stage lives in one process, so more replicas behind this Service would split it: grow with edges instead.
# Push the image of deploy/Dockerfile to your registry, and name it below. Once the Service emberline-quic has its address:
#   kubectl create configmap emberline --from-literal=advertise=ADDRESS:4700 && kubectl rollout restart statefulset emberline
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: emberline
spec:
  serviceName: emberline-http
  replicas: 1
  selector:
    matchLabels: { app: emberline }
  template:
    metadata:
      labels: { app: emberline }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # The drain, 10 s for a stalled disk, and the goodbyes.
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: emberline
          image: emberline:0.1.0
          env:
            - { name: EMBERLINE_DRAIN_SECONDS, value: "5" }
            # The host and port of the Service emberline-quic, which browsers dial.
            - name: EMBERLINE_ADVERTISE
              valueFrom:
                configMapKeyRef: { name: emberline, key: advertise, optional: true }
            # Uncomment this to take the token keys from the Secret below, in place of the state folder.
            # - { name: EMBERLINE_TOKEN_KEYS, value: /run/secrets/emberline/token-keys.toml }
          ports:
            - { name: quic, containerPort: 4700, protocol: UDP }
            - { name: websocket, containerPort: 4700, protocol: TCP }
            - { name: http, containerPort: 4701 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: http }
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 2
            failureThreshold: 1
          # There is no CPU limit, since throttling would make ticks late.
          resources:
            requests: { cpu: "2", memory: 1Gi }
            limits: { memory: 4Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: state, mountPath: /var/lib/emberline }
            - { name: keys, mountPath: /run/secrets/emberline, readOnly: true }
      volumes:
        # kubectl create secret generic emberline-keys --from-file=token-keys.toml
        # The daemon reads it as a member of fsGroup, and refuses keys with the default mode, which lets everyone read.
        - name: keys
          secret: { secretName: emberline-keys, optional: true, defaultMode: 0440 }
  volumeClaimTemplates:
    - metadata:
        name: state
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 12Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: emberline-quic
spec:
  type: LoadBalancer
  # Keeps each peer's address, which the limit on connections by address needs.
  externalTrafficPolicy: Local
  selector: { app: emberline }
  ports:
    - { name: quic, port: 4700, targetPort: quic, protocol: UDP }
    - { name: websocket, port: 4700, targetPort: websocket, protocol: TCP }
---
apiVersion: v1
kind: Service
metadata:
  name: emberline-http
spec:
  clusterIP: None
  selector: { app: emberline }
  ports:
    - { name: http, port: 4701, targetPort: http }
