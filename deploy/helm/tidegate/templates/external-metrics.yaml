{{- if .Values.externalMetrics.enabled }}
# Only the leader knows the load.
apiVersion: v1
kind: Service
metadata:
  {{- include "tidegate.metadata" (list $ "metrics") | nindent 2 }}
spec:
  selector:
    {{- include "tidegate.selector" (list $ "autoscaler") | nindent 4 }}
    tidegate.dev/leader: "true"
  ports:
    - { name: https, port: 443, targetPort: external }
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: v1beta1.external.metrics.k8s.io
  labels:
    {{- include "tidegate.labels" (list $ "autoscaler") | nindent 4 }}
spec:
  group: external.metrics.k8s.io
  version: v1beta1
  groupPriorityMinimum: 100
  versionPriority: 100
  service: { name: {{ .Release.Name }}-metrics, namespace: {{ .Release.Namespace | quote }}, port: 443 }
{{- end }}
