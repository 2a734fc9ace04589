# What to allow, besides your app's own traffic, where traffic is denied by default.
# These assume a release in the namespace `tidegate`. They have not been run on a cluster that enforces them.
#
# Apply this one in each namespace that has managed Services.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tidegate-sidecars
spec:
  podSelector:
    matchLabels: { tidegate.dev/injected: 'true' }
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: tidegate }
          podSelector:
            matchLabels: { app.kubernetes.io/component: activator }
      ports: [{ port: tidegate-relay }]
  egress:
    - to:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: tidegate }
      # Reports, and hand-overs from full pods.
      ports: [{ port: 8080 }, { port: 8081 }]
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
---
# Apply this one where callers run whose egress is limited already. On its own it denies all other egress.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tidegate-callers
spec:
  podSelector:
    matchLabels: { app: frontend }
  policyTypes: [Egress]
  egress:
    - to:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: tidegate }
          podSelector:
            matchLabels: { app.kubernetes.io/component: activator }
      ports: [{ port: 10000, endPort: 29999 }]
---
# Apply the rest in the namespace `tidegate`.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tidegate-autoscaler
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: tidegate, app.kubernetes.io/component: autoscaler }
  policyTypes: [Ingress]
  ingress:
    # The API server is not a pod. Narrow this with an ipBlock if you know its addresses.
    - ports: [{ port: 8443 }, { port: 8444 }]
    - from:
        - namespaceSelector: {}
          podSelector:
            matchLabels: { tidegate.dev/injected: 'true' }
        - podSelector:
            matchLabels: { app.kubernetes.io/component: activator }
      ports: [{ port: 8080 }]
    - from:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: monitoring }
      ports: [{ port: 9091 }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tidegate-activator
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: tidegate, app.kubernetes.io/component: activator }
  policyTypes: [Ingress]
  ingress:
    # Whoever is listed here can reach every managed Service, whatever that Service's own policy says.
    - from:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: default }
      ports: [{ port: 10000, endPort: 29999 }]
    - from:
        - namespaceSelector: {}
          podSelector:
            matchLabels: { tidegate.dev/injected: 'true' }
      ports: [{ port: 8081 }]
    - from:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: monitoring }
      ports: [{ port: 9091 }]
