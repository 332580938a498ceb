{{- if .Values.prometheusRule.enabled }}
{{- if not .Values.serviceMonitor.enabled }}
{{- fail "prometheusRule.enabled needs serviceMonitor.enabled: the rules select by the job that it names" }}
{{- end }}
{{- $ours := printf `namespace="%s", job="%s"` .Release.Namespace (include "volbridge.fullname" .) }}
{{- $tenant := printf "%s/%s" .Release.Namespace (include "volbridge.tenantName" .) }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "volbridge.metadata" . | nindent 2 }}
    {{- with .Values.prometheusRule.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  groups:
    - name: volbridge
      rules:
        - alert: VolbridgeNotSyncing
          expr: absent(volbridge_syncing{ {{- $ours -}} } == 1)
          for: 5m
          labels:
            severity: critical
          annotations:
            summary: Nothing syncs the storage of {{ $tenant }}.
            description: Mounted volumes keep working, but no claim is bound, resized or deleted. The pods' logs say why.
        - alert: VolbridgeClusterUnreachable
          expr: min by (namespace, job, side) (volbridge_cluster_connected{ {{- $ours -}} }) == 0
          for: 5m
          labels:
            severity: critical
          annotations:
            summary: The syncer of {{ $tenant }} has lost touch with the {{ "{{ $labels.side }}" }}.
            description: Its log says why.
        - alert: VolbridgeObjectsStuck
          expr: sum by (namespace, job, kind, reason) (volbridge_objects{ {{- $ours }}, state=~"stuck|working"}) > 0
          for: 30m
          labels:
            severity: warning
          annotations:
            summary: A {{ "{{ $labels.kind }}" }} of {{ $tenant }} waits, with reason {{ "{{ $labels.reason }}" }}.
            description: Its events give the cause and the remedy, and `volbridge status` lists all that wait.
        - alert: VolbridgeErrors
          expr: sum by (namespace, job, kind) (rate(volbridge_errors_total{ {{- $ours -}} }[5m])) > 0
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: The syncer of {{ $tenant }} keeps failing on a {{ "{{ $labels.kind }}" }}.
            description: Its log has the error.
        - alert: VolbridgeOrphans
          expr: sum by (namespace, job, kind) (volbridge_orphans{ {{- $ours -}} }) > 0
          for: 1h
          labels:
            severity: warning
          annotations:
            summary: The host keeps a {{ "{{ $labels.kind }}" }} that {{ $tenant }} no longer has.
            description: Give it back with `volbridge recover`, or delete it with `volbridge prune`.
{{- end }}
