{{- if and .Values.serviceMonitor.enabled (include "volbridge.hasPods" .) }}
apiVersion: v1
kind: Service
metadata:
  {{- include "volbridge.metadata" . | nindent 2 }}
spec:
  # For Prometheus, which scrapes each pod, and needs those that are not ready most of all.
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    {{- include "volbridge.selectorLabels" . | nindent 4 }}
  ports:
    - name: metrics
      port: 8080
      targetPort: metrics
{{- end }}
