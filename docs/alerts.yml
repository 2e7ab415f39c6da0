# Example Prometheus rules for didyoumean. Scrape /metrics on each replica's admin port as the job "didyoumean".
# The thresholds are starting points. Test changes with: promtool test rules tests/serve/admin/alerts_test.yml
groups:
  - name: didyoumean-quality
    rules:
      - alert: DidYouMeanAuditFailed
        expr: max(didyoumean_audit_wrong_ratio) > 0.1
        labels: { severity: warning }
        annotations:
          summary: Over 10% of the audited corrections are wrong. Tighten --policy.

      - record: didyoumean:corrected_searches:increase1d
        expr: >
          sum(increase(didyoumean_feedback_total{kind="accepts"}[1d]))
          + sum(increase(didyoumean_corrections_total{outcome="replaced"}[1d]))
      - record: didyoumean:first_click_ratio:1d
        expr: >
          sum(increase(didyoumean_feedback_total{kind="first_clicks"}[1d]))
          / (didyoumean:corrected_searches:increase1d >= 100)

      - alert: DidYouMeanFirstHitClicksFell
        expr: didyoumean:first_click_ratio:1d < 0.8 * (didyoumean:first_click_ratio:1d offset 7d)
        for: 2h
        labels: { severity: warning }
        annotations:
          summary: The first-hit click rate of corrected searches is a fifth below last week's.

      - alert: DidYouMeanComplaints
        expr: >
          (sum(increase(didyoumean_feedback_total{kind="complaints"}[1d])) >= 5)
          / sum(increase(didyoumean_corrections_total{outcome=~"suggested|replaced"}[1d])) > 0.01
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: Over 1% of corrections draw a complaint.

  - name: didyoumean-service
    rules:
      - alert: DidYouMeanDown
        expr: up{job="didyoumean"} == 0 or didyoumean_ready == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: A replica is down or not ready.

      - alert: DidYouMeanNodeDown
        expr: didyoumean_nodes_down > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: A node in --cluster does not answer the proxy. The replica's log names it.

      - alert: DidYouMeanSnapshotMissing
        expr: didyoumean_snapshots_current == 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: An index has no snapshot, or its latest was refused. `didyoumean doctor` says why.

      - alert: DidYouMeanShedding
        expr: >
          sum(rate(didyoumean_calls_total{outcome=~"resource_exhausted|deadline_exceeded|internal"}[5m]))
          / sum(rate(didyoumean_calls_total[5m])) > 0.05
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Over 5% of corrections are shed, late or failing.

      - alert: DidYouMeanSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(didyoumean_call_seconds_bucket[5m]))) > 0.1
        for: 15m
        labels: { severity: info }
        annotations:
          summary: One correction in a hundred takes over 100 ms. See didyoumean_stage_seconds.

      # A refused _msearch costs no suggestion, since single searches follow it.
      - alert: DidYouMeanChecksRefused
        expr: sum by (api) (rate(didyoumean_refused_checks_total{api!="_msearch"}[15m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Some callers of the proxy get no suggestions, as they may not use {{ $labels.api }}.

      - alert: DidYouMeanListsStale
        expr: didyoumean_lists_current == 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: A replica serves its last good copy of the lists. Redis is down or needs restoring.

      - alert: DidYouMeanJournalDown
        expr: didyoumean_journal_writable == 0
        for: 10m
        labels: { severity: info }
        annotations:
          summary: The journal cannot be written.
