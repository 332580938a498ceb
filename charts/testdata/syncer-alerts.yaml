# Input for `promtool test rules`. The vCluster is paused for half an hour, and then fails to come back.
rule_files: [rules.json]
tests:
  - interval: 1m
    input_series:
      - {series: 'volbridge_syncing{namespace="team-a",job="storage-volbridge"}', values: 1x9 0x50}
      - {series: 'volbridge_paused{namespace="team-a",job="storage-volbridge"}', values: 0x10 1x29 0x19}
    promql_expr_test:
      - {eval_time: 39m, expr: ALERTS, exp_samples: []}
      - eval_time: 50m
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples: [{labels: '{alertname="VolbridgeNotSyncing"}', value: 1}]
