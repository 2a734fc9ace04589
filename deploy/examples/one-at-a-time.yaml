# A Service for pods that can do one long job at a time. Other requests wait in one queue for the next free pod.
apiVersion: v1
kind: Service
metadata:
  name: render
  annotations:
    autoscaling.tidegate.dev/container-concurrency: '1'
    autoscaling.tidegate.dev/max-scale: '10'
    autoscaling.tidegate.dev/queue-timeout: 10m
    autoscaling.tidegate.dev/drain-timeout: 30m
    autoscaling.tidegate.dev/scale-down-delay: 5m
spec:
  selector: { app: render }
  ports:
    - { name: http, port: 80, targetPort: http }
