{{/* The host controller's alerts, as a rule group. */}}
{{- define "volbridge.hostAlerts" -}}
{{- $ours := printf `namespace="%s", job="%s"` .Release.Namespace (include "volbridge.fullname" .) }}
{{- $tenant := "{{ $labels.host_namespace }}/{{ $labels.tenant }}" -}}
- name: volbridge-host
  rules:
    - alert: VolbridgeHostControllerDown
      expr: absent(volbridge_host_leading{ {{- $ours -}} } == 1)
      for: 5m
      labels:
        severity: critical
      annotations:
        summary: No volbridge host controller is at work.
        description: PVCs are still bound, but their deletions wait, and new disks are not protected. The pods' logs say why.
    - alert: VolbridgeDataAboutToExpire
      expr: min by (host_namespace, tenant) (volbridge_tenant_expiry_timestamp_seconds{ {{- $ours -}} }) - time() < 24 * 3600
      labels:
        severity: warning
      annotations:
        summary: Data of {{ $tenant }} that was deleted on the host, and not by its owner, goes within a day.
        description: If it is wanted, run `volbridge recover`, or annotate its PV or content with volbridge.io/retain=true.
    - alert: VolbridgeDisksNotDeleted
      expr: sum by (host_namespace, tenant) (volbridge_tenant_claims{ {{- $ours }}, state="leaked"}) > 0
      for: 1h
      labels:
        severity: warning
      annotations:
        summary: The host has failed to delete a disk of {{ $tenant }}.
        description: "`volbridge tenants -o wide` names the PV, and quotes its provisioner."
    - alert: VolbridgeDisksUnprotected
      expr: sum by (host_namespace, tenant) (volbridge_tenant_unprotected_claims{ {{- $ours -}} }) > 0
      for: 15m
      labels:
        severity: warning
      annotations:
        summary: A disk of {{ $tenant }} would be deleted with its host namespace.
        description: The host controller cannot set Retain on its PV. Its log says why.
    - alert: VolbridgeHostControllerErrors
      expr: sum by (kind) (rate(volbridge_errors_total{ {{- $ours -}} }[5m])) > 0
      for: 15m
      labels:
        severity: warning
      annotations:
        summary: The volbridge host controller keeps failing on a {{ "{{ $labels.kind }}" }}.
        description: Its log has the error.
{{- end -}}
