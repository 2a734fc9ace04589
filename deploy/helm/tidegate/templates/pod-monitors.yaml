{{- with .Values.podMonitor }}
{{- if .enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "tidegate.metadata" (list $ "monitor") | nindent 2 }}
    {{- with .labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: tidegate
      app.kubernetes.io/instance: {{ $.Release.Name | quote }}
  jobLabel: app.kubernetes.io/component
  podMetricsEndpoints:
    # The `namespace` and `service` labels of a series name the scaled Service, not the scraped pod.
    - { port: metrics, interval: {{ .interval }}, honorLabels: true }
{{- if .sidecars }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "tidegate.metadata" (list $ "sidecars") | nindent 2 }}
    {{- with .labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  namespaceSelector:
    {{- if $.Values.namespaces }}
    matchNames: {{ toJson $.Values.namespaces }}
    {{- else }}
    any: true
    {{- end }}
  selector:
    matchLabels:
      tidegate.dev/injected: "true"
  podMetricsEndpoints:
    - { port: tidegate-admin, interval: {{ .interval }} }
{{- end }}
{{- end }}
{{- end }}
