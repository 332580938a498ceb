{{- if and (include "volbridge.isHost" .) ((.Values.host).dashboard).enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "volbridge.metadata" . | nindent 2 }}
    {{- with .Values.host.dashboard.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
data:
  volbridge.json: |
    {{- .Files.Get "dashboards/fleet.json" | nindent 4 }}
{{- end }}
