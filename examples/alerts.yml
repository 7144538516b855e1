# Prometheus alert rules for Drover. The scrape job is assumed to be named "drover".
# Every process reports the same gauges, hence max().
groups:
  - name: drover
    rules:
      - alert: DroverDown
        expr: up{job="drover"} == 0 or absent(up{job="drover"})
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Drover cannot be scraped. A node may be left cordoned until it is back.
      - alert: DroverDatabaseDown
        expr: min(drover_database_up) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: Drover cannot reach its database, so no upgrade moves.
      - alert: DroverUpgradeHalted
        expr: max(drover_upgrades{status="halted"}) > 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: An upgrade has halted and waits for a person. Run "drover list --status halted".
      - alert: DroverCampaignHalted
        expr: max(drover_campaigns{status="halted"}) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: A campaign has halted. Run "drover campaigns".
      - alert: DroverPassesLate
        expr: max(drover_pass_delay_seconds) > 120
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Work is overdue. Check that a worker runs and that it reaches the queue.
      - alert: DroverArchiveBehind
        expr: max(drover_archive_delay_seconds) > 900
        labels: { severity: warning }
        annotations:
          summary: Events have waited over 15 minutes for the audit archive. Run "drover doctor".
      - alert: DroverNotificationsFailing
        expr: max by (target) (drover_notifications_failing) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Notifications do not reach {{ $labels.target }}. The worker's log has the cause.
      - alert: DroverOutboundRequestsFailing
        expr: >-
          sum(rate(drover_outbound_request_duration_seconds_count{outcome=~"5xx|no_answer"}[10m]))
          / sum(rate(drover_outbound_request_duration_seconds_count[10m])) > 0.25
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Over a quarter of Drover's requests to providers and clusters fail. Run "drover doctor".
      - alert: DroverFailedLogins
        expr: sum(rate(drover_http_request_duration_seconds_count{status=~"401|429"}[5m])) > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Somebody keeps sending wrong tokens or too many requests.
