# Input for `promtool test rules`. The clock starts at zero.
rule_files: [rules.json]
tests:
  - name: a healthy host raises nothing
    interval: 1m
    input_series:
      - {series: 'volbridge_host_leading{namespace="team-a",job="storage-volbridge",pod="leader"}', values: 1x120}
      - {series: 'volbridge_host_leading{namespace="team-a",job="storage-volbridge",pod="follower"}', values: 0x120}
      - {series: 'volbridge_tenant_expiry_timestamp_seconds{namespace="team-a",job="storage-volbridge",host_namespace="b",tenant="dev"}', values: 604800x120}
      - {series: 'volbridge_tenant_claims{namespace="team-a",job="storage-volbridge",host_namespace="b",tenant="dev",state="kept"}', values: 3x120}
      - {series: 'volbridge_tenant_unprotected_claims{namespace="team-a",job="storage-volbridge",host_namespace="b",tenant="dev"}', values: 1x5 0x114}
      - {series: 'volbridge_errors_total{namespace="team-a",job="storage-volbridge",kind="claim"}', values: 0x10 2x109}
    promql_expr_test:
      - {eval_time: 20m, expr: 'ALERTS{alertstate="firing"}', exp_samples: []}
      - {eval_time: 2h, expr: ALERTS, exp_samples: []}

  - name: each trouble raises its alert
    interval: 1m
    input_series:
      - {series: 'volbridge_host_leading{namespace="team-a",job="storage-volbridge"}', values: 0x120}
      - {series: 'volbridge_tenant_expiry_timestamp_seconds{namespace="team-a",job="storage-volbridge",host_namespace="b",tenant="dev"}', values: 90000x120}
      - {series: 'volbridge_tenant_claims{namespace="team-a",job="storage-volbridge",host_namespace="b",tenant="dev",state="leaked"}', values: 1x120}
      - {series: 'volbridge_tenant_unprotected_claims{namespace="team-a",job="storage-volbridge",host_namespace="b",tenant="dev"}', values: 1x120}
      - {series: 'volbridge_errors_total{namespace="team-a",job="storage-volbridge",kind="claim"}', values: 0+1x120}
    promql_expr_test:
      - eval_time: 2h
        expr: count by (alertname, host_namespace, tenant) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="VolbridgeHostControllerDown"}', value: 1}
          - {labels: '{alertname="VolbridgeHostControllerErrors"}', value: 1}
          - {labels: '{alertname="VolbridgeDataAboutToExpire",host_namespace="b",tenant="dev"}', value: 1}
          - {labels: '{alertname="VolbridgeDisksNotDeleted",host_namespace="b",tenant="dev"}', value: 1}
          - {labels: '{alertname="VolbridgeDisksUnprotected",host_namespace="b",tenant="dev"}', value: 1}
