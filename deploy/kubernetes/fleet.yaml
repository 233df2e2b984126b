# Room hosts as an Agones fleet. Each runs many rooms behind one port.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: playfield
spec:
  replicas: 2
  scheduling: Packed
  # Has the busy hosts of an older version drain.
  allocationOverflow:
    labels: { playfield-drain: "true" }
  template:
    spec:
      container: host
      ports:
        - { name: default, portPolicy: Dynamic, containerPort: 3210, protocol: TCPUDP }
      health: { initialDelaySeconds: 15, periodSeconds: 5, failureThreshold: 3 }
      template:
        spec:
          # Time to drain.
          terminationGracePeriodSeconds: 1800
          securityContext: { fsGroup: 1000 }
          containers:
            - name: host
              image: playfield-server:0.1.0
              args: [host, --bind=0.0.0.0:3210, --host-key=/fleet/host.pem, --rooms=50, --json-logs]
              env:
                - name: PLAYFIELD_REDIS_URL
                  valueFrom: { secretKeyRef: { name: playfield, key: redis-url } }
              securityContext:
                allowPrivilegeEscalation: false
                capabilities: { drop: [ALL] }
                readOnlyRootFilesystem: true
              resources:
                requests: { cpu: "1", memory: 2Gi }
              volumeMounts:
                - { name: fleet, mountPath: /fleet, readOnly: true }
                - { name: data, mountPath: /data }
          volumes:
            - name: fleet
              secret: { secretName: playfield, defaultMode: 0440, items: [{ key: host.pem, path: host.pem }] }
            - name: data
              emptyDir: {}
