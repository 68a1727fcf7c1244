# Prometheus rules for joorsync. docs/runbook.md has a section for each alert.
#
# Scrape all of one deployment's processes in one job whose name starts with
# "joorsync". They all export the figures held in PostgreSQL and Temporal, so
# the rules take the maximum across a job, never the sum.
#
# joorsync decides what is a problem, and exports the list that joorsync status
# prints. The rules add how long each may last, and how urgent it is.
groups:
  - name: joorsync
    rules:
      - record: job:joorsync_problem:max
        expr: max by (job, kind, account, subject) (joorsync_problem)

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
        expr: max by (job, backend) (label_replace(job:joorsync_problem:max{kind=~"backend_down|backend_read_only"}, "backend", "$1", "subject", "(.*)"))
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: 'joorsync cannot read or write its {{ $labels.backend }} back end'
          runbook: docs/runbook.md#joorsyncbackenddown

      - alert: JoorsyncNamespaceShared
        expr: max by (job) (job:joorsync_problem:max{kind="shared_namespace"})
        labels: {severity: critical}
        annotations:
          summary: Workers for different databases share one Temporal namespace
          runbook: docs/runbook.md#joorsyncnamespaceshared

      - alert: JoorsyncDiskFilling
        expr: max by (job, subject) (job:joorsync_problem:max{kind="disk_filling"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: 'The disk of {{ $labels.subject }} is nearly full'
          runbook: docs/runbook.md#joorsyncdiskfilling

      - alert: JoorsyncSignatureRejections
        expr: max by (job, account, reason) (label_replace(job:joorsync_problem:max{kind="signatures_refused"}, "reason", "$1", "subject", "(.*)"))
        labels: {severity: critical}
        annotations:
          summary: 'Webhooks fail verification ({{ $labels.reason }}); JOOR retries for only 36 minutes'
          runbook: docs/runbook.md#joorsyncsignaturerejections

      # The counters also show refusals among accepted webhooks. Anyone can cause
      # the last two reasons, so one is not enough.
      - alert: JoorsyncDeliveriesRefused
        expr: |
          max by (job, reason) (label_replace(job:joorsync_problem:max{kind="deliveries_refused"}, "reason", "$1", "subject", "(.*)"))
          or job_reason:joorsync_ingress_rejections:increase10m{reason=~"storage|internal"} > 0
          or job_reason:joorsync_ingress_rejections:increase10m{reason=~"overloaded|too_large"} >= 2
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
        expr: max by (job, stage) (label_replace(job:joorsync_problem:max{kind="backlog"}, "stage", "$1", "subject", "(.*)"))
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: 'Acknowledged deliveries are stuck at the stage {{ $labels.stage }}'
          runbook: docs/runbook.md#joorsyncbacklogold

      - alert: JoorsyncDeliveriesFailed
        expr: max by (job, account) (job:joorsync_problem:max{kind="unapplied"})
        labels: {severity: warning}
        annotations:
          summary: 'A delivery for account {{ $labels.account }} was acknowledged and not applied'
          runbook: docs/runbook.md#joorsyncdeliveriesfailed

      - alert: JoorsyncMirrorRestored
        expr: max by (job) (job:joorsync_problem:max{kind="restored"})
        labels: {severity: warning}
        annotations:
          summary: The mirror was restored or has failed over, and has not been refilled
          runbook: docs/runbook.md#joorsyncmirrorrestored

      - alert: JoorsyncDeliveriesExpired
        expr: max by (job, account) (job:joorsync_problem:max{kind="expired"})
        labels: {severity: warning}
        annotations:
          summary: 'Deliveries for account {{ $labels.account }} may be lost, and are not known to be repaired'
          runbook: docs/runbook.md#joorsyncdeliveriesexpired

      # joorsync resumes on its own, so this waits to see whether that works.
      - alert: JoorsyncSubscriptionSuspended
        expr: max by (job, account) (job:joorsync_problem:max{kind="subscription"})
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: 'The subscription of account {{ $labels.account }} is not active, so no webhooks come'
          runbook: docs/runbook.md#joorsyncsubscriptionsuspended

      - alert: JoorsyncSuspendedAgain
        expr: max by (job, account) (job:joorsync_problem:max{kind="suspended_again"})
        labels: {severity: critical}
        annotations:
          summary: 'JOOR suspended account {{ $labels.account }} again soon after a resume'
          runbook: docs/runbook.md#joorsyncsuspendedagain

      - alert: JoorsyncMonitorSilent
        expr: max by (job, account) (job:joorsync_problem:max{kind="monitor"})
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: 'The subscription of account {{ $labels.account }} is not being checked'
          runbook: docs/runbook.md#joorsyncmonitorsilent

      - alert: JoorsyncReconciliationOverdue
        expr: max by (job, account) (job:joorsync_problem:max{kind="export"})
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: 'The export of account {{ $labels.account }} is overdue, partial or not trusted'
          runbook: docs/runbook.md#joorsyncreconciliationoverdue

      - alert: JoorsyncDiscrepanciesOpen
        expr: max by (job, account) (job:joorsync_problem:max{kind="discrepancies"})
        for: 1h
        labels: {severity: info}
        annotations:
          summary: 'Account {{ $labels.account }} has discrepancies that wait for a decision'
          runbook: docs/runbook.md#joorsyncdiscrepanciesopen

      - alert: JoorsyncDestinationStuck
        expr: max by (job, destination) (label_replace(job:joorsync_problem:max{kind="destination_stuck"}, "destination", "$1", "subject", "(.*)"))
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: 'Nothing goes through to the destination {{ $labels.destination }}'
          runbook: docs/runbook.md#joorsyncdestinationstuck

      - alert: JoorsyncDestinationPaused
        expr: max by (job, destination) (label_replace(job:joorsync_problem:max{kind="destination_paused"}, "destination", "$1", "subject", "(.*)"))
        labels: {severity: warning}
        annotations:
          summary: 'The destination {{ $labels.destination }} is paused until a person resumes it'
          runbook: docs/runbook.md#joorsyncdestinationpaused

      - alert: JoorsyncDestinationLagging
        expr: max by (job, destination) (label_replace(job:joorsync_problem:max{kind="destination_lagging"}, "destination", "$1", "subject", "(.*)"))
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: 'The destination {{ $labels.destination }} is hours behind the mirror'
          runbook: docs/runbook.md#joorsyncdestinationlagging

      - alert: JoorsyncDestinationProductsSetAside
        expr: max by (job, destination) (label_replace(job:joorsync_problem:max{kind="destination_set_aside"}, "destination", "$1", "subject", "(.*)"))
        for: 15m
        labels: {severity: info}
        annotations:
          summary: 'The destination {{ $labels.destination }} has products set aside'
          runbook: docs/runbook.md#joorsyncdestinationproductssetaside
