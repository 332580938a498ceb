{{- if and .Values.serviceAccount.create (include "volbridge.hasPods" .) }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "volbridge.serviceAccountName" . | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "volbridge.labels" . | nindent 4 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
