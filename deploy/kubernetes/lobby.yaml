# Lobbies behind one address. They need the secrets `playfield` and `playfield-tls`; see docs/fleets.md.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: playfield-lobby
spec:
  replicas: 2
  selector:
    matchLabels: { app: playfield-lobby }
  template:
    metadata:
      labels: { app: playfield-lobby }
    spec:
      automountServiceAccountToken: false
      securityContext: { runAsNonRoot: true, fsGroup: 1000 }
      containers:
        - name: lobby
          image: playfield-server:0.1.0
          args:
            - lobby
            - --bind=0.0.0.0:3210
            - --host-key=/fleet/host.pem
            - --certificate=/tls/tls.crt
            - --key=/tls/tls.key
            - --json-logs
          env:
            - name: PLAYFIELD_REDIS_URL
              valueFrom: { secretKeyRef: { name: playfield, key: redis-url } }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
            readOnlyRootFilesystem: true
          ports:
            - { name: https, containerPort: 3210 }
          # Not /health: while Redis is down, a lobby should stay in reach and say so.
          readinessProbe:
            tcpSocket: { port: https }
          livenessProbe:
            httpGet: { scheme: HTTPS, port: https, path: /metrics }
          resources:
            requests: { cpu: 250m, memory: 128Mi }
          volumeMounts:
            - { name: fleet, mountPath: /fleet, readOnly: true }
            - { name: tls, mountPath: /tls, readOnly: true }
      volumes:
        - name: fleet
          secret: { secretName: playfield, defaultMode: 0440, items: [{ key: host.pem, path: host.pem }] }
        - name: tls
          secret: { secretName: playfield-tls, defaultMode: 0440 }
---
apiVersion: v1
kind: Service
metadata:
  name: playfield-lobby
spec:
  # It passes TLS through, and keeps the addresses that limits are counted by.
  type: LoadBalancer
  externalTrafficPolicy: Local
  selector: { app: playfield-lobby }
  ports:
    - { name: https, port: 443, targetPort: https }
