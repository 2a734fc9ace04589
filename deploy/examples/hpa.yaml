# An HPA that scales on the concurrency that Tidegate measures. Needs the chart's `externalMetrics.enabled`.
apiVersion: v1
kind: Service
metadata:
  name: shop
  annotations:
    autoscaling.tidegate.dev/dry-run: 'true'
spec:
  selector: { app: shop }
  ports:
    - { name: http, port: 80, targetPort: http }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: shop
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: shop }
  maxReplicas: 20
  metrics:
    - type: External
      external:
        metric:
          name: tidegate-concurrency # or tidegate-rps
          selector:
            matchLabels: { service: shop }
        target: { type: AverageValue, averageValue: '10' }
