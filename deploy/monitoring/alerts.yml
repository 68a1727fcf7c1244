# Prometheus rules for joorsync. docs/runbook.md has a section for each alert.
#
# Scrape all of one deployment's processes in one job whose name starts with
# "joorsync". They all export the figures held in PostgreSQL and Temporal, so
# the rules take the maximum across a job, never the sum.
groups:
  - name: joorsync
    rules:
      # increase() misses what a counter reached before its first scrape. All that
      # a process this young has counted is recent, so the rules use it whole.
      - record: instance:joorsync_started:within10m
        expr: time() - process_start_time_seconds{job=~"joorsync.*"} < 600

      - record: job_reason:joorsync_ingress_rejections:increase10m
        expr: |
          sum by (job, reason) (
            (joorsync_ingress_rejections_total > 0 and on (job, instance) instance:joorsync_started:within10m)
            or increase(joorsync_ingress_rejections_total[10m])
          )

      - record: job_le:joorsync_ingress_answer_seconds_bucket:increase10m
        expr: |
          sum by (job, le) (
            (joorsync_ingress_answer_seconds_bucket and on (job, instance) instance:joorsync_started:within10m)
            or increase(joorsync_ingress_answer_seconds_bucket[10m])
          )

      - alert: JoorsyncDown
        expr: up{job=~"joorsync.*"} == 0 or absent(up{job=~"joorsync.*"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: 'joorsync cannot be scraped{{ with $labels.instance }} at {{ . }}{{ end }}'
          runbook: docs/runbook.md#joorsyncdown

      - alert: JoorsyncBackEndDown
        expr: min by (job, backend) (joorsync_backend_up) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: 'joorsync cannot read its {{ $labels.backend }} back end'
          runbook: docs/runbook.md#joorsyncbackenddown

      - alert: JoorsyncSignatureRejections
        expr: job_reason:joorsync_ingress_rejections:increase10m{reason=~"signature|timestamp|header|not_configured|unknown_account"} > 0
        labels: {severity: critical}
        annotations:
          summary: 'Webhooks fail verification ({{ $labels.reason }}); JOOR retries for only 36 minutes'
          runbook: docs/runbook.md#joorsyncsignaturerejections

      - alert: JoorsyncDeliveriesRefused
        expr: job_reason:joorsync_ingress_rejections:increase10m{reason=~"storage|overloaded|too_large|internal"} > 0
        labels: {severity: critical}
        annotations:
          summary: 'The ingress cannot take webhooks ({{ $labels.reason }}); JOOR retries for only 36 minutes'
          runbook: docs/runbook.md#joorsyncdeliveriesrefused

      # The ingress gives up at 3.5 s. Prometheus 3 stores le="3" as le="3.0".
      - alert: JoorsyncAnswersSlow
        expr: |
          sum by (job) (job_le:joorsync_ingress_answer_seconds_bucket:increase10m{le=~"3|3\\.0"})
          < 0.99 * sum by (job) (job_le:joorsync_ingress_answer_seconds_bucket:increase10m{le="+Inf"})
        labels: {severity: warning}
        annotations:
          summary: Over 1% of answers take more than 3 of the 5 seconds that JOOR waits
          runbook: docs/runbook.md#joorsyncanswersslow

      - alert: JoorsyncBacklogOld
        expr: |
          max by (job, stage) (joorsync_inbox_age_seconds{stage="unapplied"}) > 300
          or max by (job, stage) (joorsync_inbox_age_seconds{stage="awaiting_workflow"}) > 7200
          or label_replace(max by (job) (joorsync_workflows_overdue) > 0, "stage", "workflow", "", "")
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: 'Acknowledged deliveries are stuck at the stage {{ $labels.stage }}'
          runbook: docs/runbook.md#joorsyncbacklogold

      - alert: JoorsyncDeliveriesFailed
        expr: |
          max by (job, account) (joorsync_last_failure_timestamp_seconds) > time() - 86400
          unless max by (job, account) (joorsync_last_reconciliation_timestamp_seconds)
               > max by (job, account) (joorsync_last_failure_timestamp_seconds)
        labels: {severity: warning}
        annotations:
          summary: 'A delivery for account {{ $labels.account }} cannot be applied'
          runbook: docs/runbook.md#joorsyncdeliveriesfailed

      - record: job_account:joorsync_monitored:enabled
        expr: max by (job, account) (joorsync_feature_enabled{feature="monitoring"}) == 1

      - alert: JoorsyncDeliveriesExpired
        expr: max by (job, account) (joorsync_expired_24h) > 0 and job_account:joorsync_monitored:enabled
        labels: {severity: warning}
        annotations:
          summary: 'JOOR gave up on {{ $value }} of the deliveries for account {{ $labels.account }} in the last 24 hours'
          runbook: docs/runbook.md#joorsyncdeliveriesexpired

      # joorsync resumes on its own, so this waits to see whether that works.
      - alert: JoorsyncSubscriptionSuspended
        expr: max by (job, account) (joorsync_subscription_state{state="active"}) == 0 and job_account:joorsync_monitored:enabled
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: 'The subscription of account {{ $labels.account }} is not active, so no webhooks come'
          runbook: docs/runbook.md#joorsyncsubscriptionsuspended

      - alert: JoorsyncSuspendedAgain
        expr: max by (job, account) (joorsync_subscription_relapses) > 0 and job_account:joorsync_monitored:enabled
        labels: {severity: critical}
        annotations:
          summary: 'JOOR suspended account {{ $labels.account }} again soon after a resume'
          runbook: docs/runbook.md#joorsyncsuspendedagain

      # "unless recent" also holds for what has never happened. With the mirror
      # down nothing is known, which is JoorsyncBackEndDown's to report.
      - alert: JoorsyncMonitorSilent
        expr: |
          (
            job_account:joorsync_monitored:enabled
            unless time() - max by (job, account) (joorsync_last_monitor_timestamp_seconds)
                 < on (job) group_left 3 * max by (job) (joorsync_monitor_interval_seconds)
          ) and on (job) joorsync_backend_up{backend="mirror"} == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: 'The subscription of account {{ $labels.account }} is not being checked'
          runbook: docs/runbook.md#joorsyncmonitorsilent

      - alert: JoorsyncReconciliationOverdue
        expr: |
          (
            max by (job, account) (joorsync_feature_enabled{feature="export"}) == 1
            unless time() - max by (job, account) (joorsync_last_reconciliation_timestamp_seconds) < 86400
            or max by (job, account) (joorsync_resync_pending) == 1
          ) and on (job) joorsync_backend_up{backend="mirror"} == 1
        for: 2h
        labels: {severity: warning}
        annotations:
          summary: 'Account {{ $labels.account }} has needed a complete reconciliation for 2 hours'
          runbook: docs/runbook.md#joorsyncreconciliationoverdue

      - alert: JoorsyncDiscrepanciesOpen
        expr: max by (job, account) (joorsync_open_discrepancies) > 0
        for: 1h
        labels: {severity: info}
        annotations:
          summary: 'Account {{ $labels.account }} has discrepancies that wait for a decision'
          runbook: docs/runbook.md#joorsyncdiscrepanciesopen
