{{- if .Values.prometheusRule.enabled }}
{{- if and (not .Values.serviceMonitor.enabled) (include "volbridge.hasPods" .) }}
{{- fail "prometheusRule.enabled needs serviceMonitor.enabled: the rules select by the job that it names" }}
{{- end }}
{{- $ours := "" }}
{{- $tenant := "" }}
{{- $by := "namespace, job" }}
{{- $notSyncing := "" }}
{{- if include "volbridge.monitorsSidecars" . }}
{{- $ours = printf `job="%s/%s"` .Release.Namespace (include "volbridge.fullname" .) }}
{{- $tenant = "{{ $labels.namespace }}/{{ $labels.tenant }}" }}
{{- $by = "namespace, tenant" }}
{{- /* A sidecar that does not answer has only the series up. One that sleeps has none, and raises no alert. */}}
{{- $notSyncing = printf "max by (%s) (volbridge_syncing{%s} or 0 * up{%s}) == 0" $by $ours $ours }}
{{- else if include "volbridge.isSyncer" . }}
{{- $ours = printf `namespace="%s", job="%s"` .Release.Namespace (include "volbridge.fullname" .) }}
{{- $tenant = printf "%s/%s" .Release.Namespace (include "volbridge.tenantName" .) }}
{{- $notSyncing = printf "absent(volbridge_syncing{%s} == 1) unless on () volbridge_paused{%s} == 1" $ours $ours }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "volbridge.metadata" . | nindent 2 }}
    {{- with .Values.prometheusRule.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  groups:
    {{- if include "volbridge.isHost" . }}
    {{- include "volbridge.hostAlerts" . | nindent 4 }}
    {{- end }}
    {{- if $ours }}
    - name: volbridge
      rules:
        - alert: VolbridgeNotSyncing
          expr: {{ $notSyncing }}
          for: 5m
          labels:
            severity: critical
          annotations:
            summary: Nothing syncs the storage of {{ $tenant }}.
            description: Mounted volumes keep working, but no PVC is bound, resized or deleted. The pods' logs say why.
        - alert: VolbridgeClusterUnreachable
          expr: min by ({{ $by }}, side) (volbridge_cluster_connected{ {{- $ours -}} }) == 0
          for: 5m
          labels:
            severity: critical
          annotations:
            summary: The syncer of {{ $tenant }} has lost touch with the {{ "{{ $labels.side }}" }}.
            description: Its log says why.
        - alert: VolbridgeObjectsStuck
          expr: sum by ({{ $by }}, kind, reason) (volbridge_objects{ {{- $ours }}, state=~"stuck|working"}) > 0
          for: 30m
          labels:
            severity: warning
          annotations:
            summary: A {{ "{{ $labels.kind }}" }} of {{ $tenant }} waits, with reason {{ "{{ $labels.reason }}" }}.
            description: Its events give the cause and the remedy, and `volbridge status` lists all that wait.
        - alert: VolbridgeErrors
          expr: sum by ({{ $by }}, kind) (rate(volbridge_errors_total{ {{- $ours -}} }[5m])) > 0
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: The syncer of {{ $tenant }} keeps failing on a {{ "{{ $labels.kind }}" }}.
            description: Its log has the error.
        - alert: VolbridgeOrphans
          expr: sum by ({{ $by }}, kind) (volbridge_orphans{ {{- $ours -}} }) > 0
          for: 1h
          labels:
            severity: warning
          annotations:
            summary: The host keeps a {{ "{{ $labels.kind }}" }} that {{ $tenant }} no longer has.
            description: Give it back with `volbridge recover`, or delete it with `volbridge prune`.
        - alert: VolbridgeLeakedDisks
          expr: sum by ({{ $by }}) (volbridge_leaked_disks{ {{- $ours -}} }) > 0
          for: 1h
          labels:
            severity: warning
          annotations:
            summary: The host has failed to delete a disk of {{ $tenant }}.
            description: "`volbridge tenants -o wide` names the PV, and quotes its provisioner."
    {{- end }}
{{- end }}
