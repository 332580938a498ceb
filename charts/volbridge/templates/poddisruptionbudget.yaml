{{- if and .Values.podDisruptionBudget.enabled (include "volbridge.hasPods" .) }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "volbridge.metadata" . | nindent 2 }}
spec:
  maxUnavailable: {{ toJson .Values.podDisruptionBudget.maxUnavailable }}
  selector:
    matchLabels:
      {{- include "volbridge.selectorLabels" . | nindent 6 }}
{{- end }}
