{{- range $role := list "autoscaler" "activator" }}
{{- if (get $.Values $role).podDisruptionBudget }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "tidegate.metadata" (list $ $role) | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "tidegate.selector" (list $ $role) | nindent 6 }}
{{- end }}
{{- end }}
