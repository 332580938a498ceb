{{- if include "volbridge.monitorsSidecars" . }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "volbridge.metadata" . | nindent 2 }}
    {{- with .Values.sidecarMonitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  namespaceSelector:
    any: true
  selector:
    matchLabels:
      app: vcluster
  podMetricsEndpoints:
    - port: volbridge
      {{- with .Values.sidecarMonitor.interval }}
      interval: {{ quote . }}
      {{- end }}
      relabelings:
        - sourceLabels: [__meta_kubernetes_pod_label_release]
          targetLabel: tenant
{{- end }}
