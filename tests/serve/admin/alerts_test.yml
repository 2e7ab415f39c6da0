# For `promtool test rules`. Each alert fires on its fault, and none on a healthy sidecar.
rule_files: [../../../docs/alerts.yml]
evaluation_interval: 5m
tests:
  - interval: 1h
    input_series:
      - { series: 'didyoumean_feedback_total{kind="accepts"}', values: "0+100x240" }
      - { series: 'didyoumean_feedback_total{kind="first_clicks"}', values: "0+50x200 10010+10x39" }
      - { series: 'didyoumean_feedback_total{kind="complaints"}', values: "0+1x200 210+10x39" }
      - { series: 'didyoumean_corrections_total{outcome="suggested"}', values: "0+200x240" }
      - { series: 'didyoumean_corrections_total{outcome="replaced"}', values: "0+0x240" }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 199h, exp_samples: [] }
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 230h
        exp_samples:
          - { labels: '{alertname="DidYouMeanFirstHitClicksFell"}', value: 1 }
          - { labels: '{alertname="DidYouMeanComplaints"}', value: 1 }
  - interval: 1m
    input_series:
      - { series: didyoumean_audit_wrong_ratio, values: "0.1+0x30 0.15+0x40" }
      - { series: didyoumean_ready, values: "1+0x30 0+0x40" }
      - { series: 'didyoumean_refused_checks_total{api="_msearch"}', values: "0+1x71" }
      - { series: 'didyoumean_refused_checks_total{api="_render/template"}', values: "0+0x30 1+1x40" }
      - { series: didyoumean_nodes_down, values: "0+0x30 1+0x40" }
      - { series: didyoumean_snapshots_current, values: "1+0x30 0+0x40" }
      - { series: didyoumean_lists_current, values: "1+0x30 0+0x40" }
      - { series: didyoumean_journal_writable, values: "1+0x30 0+0x40" }
      - { series: 'didyoumean_calls_total{outcome="ok"}', values: "0+100x71" }
      - { series: 'didyoumean_calls_total{outcome="resource_exhausted"}', values: "0+0x30 20+20x40" }
      - { series: 'didyoumean_call_seconds_bucket{le="0.1"}', values: "0+100x30 3090+90x40" }
      - { series: 'didyoumean_call_seconds_bucket{le="1.0"}', values: "0+100x71" }
      - { series: 'didyoumean_call_seconds_bucket{le="+Inf"}', values: "0+100x71" }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 30m, exp_samples: [] }
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 60m
        exp_samples:
          - { labels: '{alertname="DidYouMeanAuditFailed"}', value: 1 }
          - { labels: '{alertname="DidYouMeanDown"}', value: 1 }
          - { labels: '{alertname="DidYouMeanNodeDown"}', value: 1 }
          - { labels: '{alertname="DidYouMeanSnapshotMissing"}', value: 1 }
          - { labels: '{alertname="DidYouMeanShedding"}', value: 1 }
          - { labels: '{alertname="DidYouMeanSlow"}', value: 1 }
          - { labels: '{alertname="DidYouMeanChecksRefused"}', value: 1 }
          - { labels: '{alertname="DidYouMeanListsStale"}', value: 1 }
          - { labels: '{alertname="DidYouMeanJournalDown"}', value: 1 }
