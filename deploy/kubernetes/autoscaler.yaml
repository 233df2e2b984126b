# Keeps two empty hosts ready. Lobbies fill a host before they use another.
apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: playfield
spec:
  fleetName: playfield
  policy:
    type: Buffer
    buffer: { bufferSize: 2, minReplicas: 2, maxReplicas: 100 }
  sync:
    type: FixedInterval
    fixedInterval: { seconds: 5 }
