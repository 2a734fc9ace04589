# A web app at 10 concurrent requests a pod, which goes to zero when idle.
# For GitOps it has no `replicas`, and its target port is a name.
apiVersion: v1
kind: Service
metadata:
  name: web
  annotations:
    autoscaling.tidegate.dev/target: '10'
    autoscaling.tidegate.dev/max-scale: '20'
    autoscaling.tidegate.dev/health-check-paths: /healthz
spec:
  selector: { app: web }
  ports:
    - { name: http, port: 80, targetPort: http }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels: { app: web }
  template:
    metadata:
      labels: { app: web }
    spec:
      containers:
        - name: app
          image: localhost/tidegate-app:test
          ports:
            - { name: http, containerPort: 8080 }
          readinessProbe:
            httpGet: { path: /readyz, port: http }
