# Run with: promtool test rules alerts_test.yml
# Each series has one sample a minute, and time() is the seconds since the first.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a process that stays away is down, and one that restarts is not
    interval: 1m
    input_series:
      - {series: 'up{job="joorsync", instance="a"}', values: 1 0+0x5}
      - {series: 'up{job="joorsync", instance="b"}', values: 1 0 1+0x4}
      - {series: 'up{job="other", instance="c"}', values: 0+0x6}
    alert_rule_test:
      - {eval_time: 2m, alertname: JoorsyncDown, exp_alerts: []}
      - eval_time: 4m
        alertname: JoorsyncDown
        exp_alerts:
          - exp_labels: {severity: critical, job: joorsync, instance: a}
            exp_annotations:
              summary: joorsync cannot be scraped at a
              runbook: docs/runbook.md#joorsyncdown

  - name: no target at all is down too
    interval: 1m
    input_series:
      - {series: 'up{job="other", instance="c"}', values: 1+0x6}
    alert_rule_test:
      - eval_time: 3m
        alertname: JoorsyncDown
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: joorsync cannot be scraped
              runbook: docs/runbook.md#joorsyncdown

  - name: a delivery that cannot be stored fires, and a slow sender does not
    interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{job="joorsync", instance="a"}', values: -9000+0x60}
      - {series: 'joorsync_ingress_rejections_total{job="joorsync", instance="a", reason="storage"}', values: 0+0x4 1+0x20}
      - {series: 'joorsync_ingress_rejections_total{job="joorsync", instance="a", reason="incomplete"}', values: 0+9x25}
    alert_rule_test:
      - {eval_time: 4m, alertname: JoorsyncDeliveriesRefused, exp_alerts: []}
      - eval_time: 5m
        alertname: JoorsyncDeliveriesRefused
        exp_alerts:
          - exp_labels: {severity: critical, job: joorsync, reason: storage}
            exp_annotations:
              summary: The ingress cannot take webhooks (storage); JOOR retries for only 36 minutes
              runbook: docs/runbook.md#joorsyncdeliveriesrefused
      - {eval_time: 16m, alertname: JoorsyncDeliveriesRefused, exp_alerts: []}

  - name: one slow answer in 1,000 is quiet, and one in ten is not
    interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{job="joorsync", instance="a"}', values: -9000+0x60}
      - {series: 'joorsync_ingress_answer_seconds_bucket{job="joorsync", instance="a", le="3"}', values: 0+999x10 10890+900x9}
      - {series: 'joorsync_ingress_answer_seconds_bucket{job="joorsync", instance="a", le="+Inf"}', values: 0+1000x20}
    alert_rule_test:
      - {eval_time: 10m, alertname: JoorsyncAnswersSlow, exp_alerts: []}
      - eval_time: 15m
        alertname: JoorsyncAnswersSlow
        exp_alerts:
          - exp_labels: {severity: warning, job: joorsync}
            exp_annotations:
              summary: Over 1% of answers take more than 3 of the 5 seconds that JOOR waits
              runbook: docs/runbook.md#joorsyncanswersslow

  - name: a slow first answer fires, in the labels of Prometheus 3, and no traffic is quiet
    interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{job="joorsync", instance="a"}', values: -10+0x20}
      - {series: 'joorsync_ingress_answer_seconds_bucket{job="joorsync", instance="a", le="3.0"}', values: 0+0x20}
      - {series: 'joorsync_ingress_answer_seconds_bucket{job="joorsync", instance="a", le="+Inf"}', values: 1+0x20}
    alert_rule_test:
      - eval_time: 0m
        alertname: JoorsyncAnswersSlow
        exp_alerts:
          - exp_labels: {severity: warning, job: joorsync}
            exp_annotations:
              summary: Over 1% of answers take more than 3 of the 5 seconds that JOOR waits
              runbook: docs/runbook.md#joorsyncanswersslow
      - {eval_time: 15m, alertname: JoorsyncAnswersSlow, exp_alerts: []}

  - name: a rejection before the first scrape fires
    interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{job="joorsync", instance="a"}', values: _x5 290+0x20}
      - {series: 'joorsync_ingress_rejections_total{job="joorsync", instance="a", reason="storage"}', values: _x5 1+0x20}
      - {series: 'joorsync_ingress_rejections_total{job="joorsync", instance="a", reason="internal"}', values: _x5 0+0x20}
    alert_rule_test:
      - eval_time: 5m
        alertname: JoorsyncDeliveriesRefused
        exp_alerts:
          - exp_labels: {severity: critical, job: joorsync, reason: storage}
            exp_annotations:
              summary: The ingress cannot take webhooks (storage); JOOR retries for only 36 minutes
              runbook: docs/runbook.md#joorsyncdeliveriesrefused
      - {eval_time: 16m, alertname: JoorsyncDeliveriesRefused, exp_alerts: []}

  - name: a rejection after a restart fires, though the count looks flat
    interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{job="joorsync", instance="a"}', values: -9000+0x14 890+0x5}
      - {series: 'joorsync_ingress_rejections_total{job="joorsync", instance="a", reason="storage"}', values: 1+0x20}
    alert_rule_test:
      - {eval_time: 14m, alertname: JoorsyncDeliveriesRefused, exp_alerts: []}
      - eval_time: 15m
        alertname: JoorsyncDeliveriesRefused
        exp_alerts:
          - exp_labels: {severity: critical, job: joorsync, reason: storage}
            exp_annotations:
              summary: The ingress cannot take webhooks (storage); JOOR retries for only 36 minutes
              runbook: docs/runbook.md#joorsyncdeliveriesrefused

  - name: old rejections stay quiet when Prometheus first meets their process
    interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{job="joorsync", instance="a"}', values: _x5 -9000+0x5}
      - {series: 'joorsync_ingress_rejections_total{job="joorsync", instance="a", reason="internal"}', values: _x5 40+0x5}
    alert_rule_test:
      - {eval_time: 5m, alertname: JoorsyncDeliveriesRefused, exp_alerts: []}
      - {eval_time: 8m, alertname: JoorsyncDeliveriesRefused, exp_alerts: []}

  - name: one stray request is quiet, whatever it was refused for, and a second one that is too large is not
    interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{job="joorsync", instance="a"}', values: -9000+0x60}
      - {series: 'joorsync_ingress_rejections_total{job="joorsync", instance="a", reason="header"}', values: 0+0x4 1+0x20}
      - {series: 'joorsync_ingress_rejections_total{job="joorsync", instance="a", reason="too_large"}', values: 0+0x4 1 1 1 2+0x17}
    alert_rule_test:
      - {eval_time: 6m, alertname: JoorsyncSignatureRejections, exp_alerts: []}
      - {eval_time: 6m, alertname: JoorsyncDeliveriesRefused, exp_alerts: []}
      - eval_time: 9m
        alertname: JoorsyncDeliveriesRefused
        exp_alerts:
          - exp_labels: {severity: critical, job: joorsync, reason: too_large}
            exp_annotations:
              summary: The ingress cannot take webhooks (too_large); JOOR retries for only 36 minutes
              runbook: docs/runbook.md#joorsyncdeliveriesrefused

  - name: each problem fires its alert once for all processes, when it has lasted long enough
    interval: 1m
    input_series:
      - {series: 'joorsync_problem{job="joorsync", instance="a", kind="backend_down", subject="mirror"}', values: _ 1+0x70}
      - {series: 'joorsync_problem{job="joorsync", instance="a", kind="disk_filling", subject="/data"}', values: _ 1+0x70}
      - {series: 'joorsync_problem{job="joorsync", instance="a", kind="signatures_refused", account="acme", subject="signature"}', values: _ 1+0x70}
      - {series: 'joorsync_problem{job="joorsync", instance="a", kind="deliveries_refused", account="acme", subject="incomplete"}', values: _ 1+0x70}
      - {series: 'joorsync_problem{job="joorsync", instance="a", kind="backlog", subject="worker"}', values: _ 1+0x70}
      - {series: 'joorsync_problem{job="joorsync", instance="a", kind="unapplied", account="acme", subject="stopped"}', values: _ 1+0x70}
      - {series: 'joorsync_problem{job="joorsync", instance="a", kind="expired", account="acme"}', values: _ 1+0x70}
      - {series: 'joorsync_problem{job="joorsync", instance="a", kind="subscription", account="acme"}', values: _ 1+0x70}
      - {series: 'joorsync_problem{job="joorsync", instance="a", kind="suspended_again", account="acme"}', values: _ 1+0x70}
      - {series: 'joorsync_problem{job="joorsync", instance="a", kind="monitor", account="acme"}', values: _ 1+0x70}
      - {series: 'joorsync_problem{job="joorsync", instance="a", kind="export", account="acme"}', values: _ 1+0x70}
      - {series: 'joorsync_problem{job="joorsync", instance="a", kind="discrepancies", account="acme"}', values: _ 1+0x70}
      - {series: 'joorsync_problem{job="joorsync", instance="a", kind="restored"}', values: _ 1+0x70}
      - {series: 'joorsync_problem{job="joorsync", instance="a", kind="shared_namespace"}', values: _ 1+0x70}
      - {series: 'joorsync_problem{job="joorsync", instance="b", kind="backend_read_only", subject="mirror"}', values: _ 1+0x70}
      - {series: 'joorsync_problem{job="joorsync", instance="b", kind="expired", account="acme"}', values: _ 1+0x70}
    alert_rule_test:
      - {eval_time: 5m, alertname: JoorsyncBackEndDown, exp_alerts: []}
      - eval_time: 6m
        alertname: JoorsyncBackEndDown
        exp_alerts:
          - exp_labels: {severity: critical, job: joorsync, backend: mirror}
            exp_annotations:
              summary: joorsync cannot read or write its mirror back end
              runbook: docs/runbook.md#joorsyncbackenddown
      - {eval_time: 5m, alertname: JoorsyncDiskFilling, exp_alerts: []}
      - eval_time: 6m
        alertname: JoorsyncDiskFilling
        exp_alerts:
          - exp_labels: {severity: critical, job: joorsync, subject: /data}
            exp_annotations:
              summary: The disk of /data is nearly full
              runbook: docs/runbook.md#joorsyncdiskfilling
      - {eval_time: 0m, alertname: JoorsyncSignatureRejections, exp_alerts: []}
      - eval_time: 1m
        alertname: JoorsyncSignatureRejections
        exp_alerts:
          - exp_labels: {severity: critical, job: joorsync, account: acme, reason: signature}
            exp_annotations:
              summary: Webhooks fail verification (signature); JOOR retries for only 36 minutes
              runbook: docs/runbook.md#joorsyncsignaturerejections
      - {eval_time: 0m, alertname: JoorsyncDeliveriesRefused, exp_alerts: []}
      - eval_time: 1m
        alertname: JoorsyncDeliveriesRefused
        exp_alerts:
          - exp_labels: {severity: critical, job: joorsync, reason: incomplete}
            exp_annotations:
              summary: The ingress cannot take webhooks (incomplete); JOOR retries for only 36 minutes
              runbook: docs/runbook.md#joorsyncdeliveriesrefused
      - {eval_time: 2m, alertname: JoorsyncBacklogOld, exp_alerts: []}
      - eval_time: 3m
        alertname: JoorsyncBacklogOld
        exp_alerts:
          - exp_labels: {severity: warning, job: joorsync, stage: worker}
            exp_annotations:
              summary: Acknowledged deliveries are stuck at the stage worker
              runbook: docs/runbook.md#joorsyncbacklogold
      - {eval_time: 0m, alertname: JoorsyncDeliveriesFailed, exp_alerts: []}
      - eval_time: 1m
        alertname: JoorsyncDeliveriesFailed
        exp_alerts:
          - exp_labels: {severity: warning, job: joorsync, account: acme}
            exp_annotations:
              summary: A delivery for account acme was acknowledged and not applied
              runbook: docs/runbook.md#joorsyncdeliveriesfailed
      - {eval_time: 0m, alertname: JoorsyncNamespaceShared, exp_alerts: []}
      - eval_time: 1m
        alertname: JoorsyncNamespaceShared
        exp_alerts:
          - exp_labels: {severity: critical, job: joorsync}
            exp_annotations:
              summary: Workers for different databases share one Temporal namespace
              runbook: docs/runbook.md#joorsyncnamespaceshared
      - {eval_time: 0m, alertname: JoorsyncMirrorRestored, exp_alerts: []}
      - eval_time: 1m
        alertname: JoorsyncMirrorRestored
        exp_alerts:
          - exp_labels: {severity: warning, job: joorsync}
            exp_annotations:
              summary: The mirror was restored or has failed over, and has not been refilled
              runbook: docs/runbook.md#joorsyncmirrorrestored
      - {eval_time: 0m, alertname: JoorsyncDeliveriesExpired, exp_alerts: []}
      - eval_time: 1m
        alertname: JoorsyncDeliveriesExpired
        exp_alerts:
          - exp_labels: {severity: warning, job: joorsync, account: acme}
            exp_annotations:
              summary: Deliveries for account acme may be lost, and are not known to be repaired
              runbook: docs/runbook.md#joorsyncdeliveriesexpired
      - {eval_time: 10m, alertname: JoorsyncSubscriptionSuspended, exp_alerts: []}
      - eval_time: 11m
        alertname: JoorsyncSubscriptionSuspended
        exp_alerts:
          - exp_labels: {severity: critical, job: joorsync, account: acme}
            exp_annotations:
              summary: The subscription of account acme is not active, so no webhooks come
              runbook: docs/runbook.md#joorsyncsubscriptionsuspended
      - {eval_time: 0m, alertname: JoorsyncSuspendedAgain, exp_alerts: []}
      - eval_time: 1m
        alertname: JoorsyncSuspendedAgain
        exp_alerts:
          - exp_labels: {severity: critical, job: joorsync, account: acme}
            exp_annotations:
              summary: JOOR suspended account acme again soon after a resume
              runbook: docs/runbook.md#joorsyncsuspendedagain
      - {eval_time: 5m, alertname: JoorsyncMonitorSilent, exp_alerts: []}
      - eval_time: 6m
        alertname: JoorsyncMonitorSilent
        exp_alerts:
          - exp_labels: {severity: warning, job: joorsync, account: acme}
            exp_annotations:
              summary: The subscription of account acme is not being checked
              runbook: docs/runbook.md#joorsyncmonitorsilent
      - {eval_time: 15m, alertname: JoorsyncReconciliationOverdue, exp_alerts: []}
      - eval_time: 16m
        alertname: JoorsyncReconciliationOverdue
        exp_alerts:
          - exp_labels: {severity: warning, job: joorsync, account: acme}
            exp_annotations:
              summary: The export of account acme is overdue, partial or not trusted
              runbook: docs/runbook.md#joorsyncreconciliationoverdue
      - {eval_time: 60m, alertname: JoorsyncDiscrepanciesOpen, exp_alerts: []}
      - eval_time: 61m
        alertname: JoorsyncDiscrepanciesOpen
        exp_alerts:
          - exp_labels: {severity: info, job: joorsync, account: acme}
            exp_annotations:
              summary: Account acme has discrepancies that wait for a decision
              runbook: docs/runbook.md#joorsyncdiscrepanciesopen

  - name: a suspension that is resumed soon is quiet
    interval: 1m
    input_series:
      - {series: 'joorsync_problem{job="joorsync", instance="a", kind="subscription", account="acme"}', values: 1+0x7 stale _ 1+0x7}
    alert_rule_test:
      - {eval_time: 15m, alertname: JoorsyncSubscriptionSuspended, exp_alerts: []}

  - name: each problem of a destination fires once for all processes, after its wait
    interval: 1m
    input_series:
      - {series: 'joorsync_problem{job="joorsync", instance="a", kind="destination_stuck", subject="pim"}', values: _ 1+0x20}
      - {series: 'joorsync_problem{job="joorsync", instance="b", kind="destination_stuck", subject="pim"}', values: _ 1+0x20}
      - {series: 'joorsync_problem{job="joorsync", instance="a", kind="destination_paused", subject="pim"}', values: _ 1+0x20}
      - {series: 'joorsync_problem{job="joorsync", instance="a", kind="destination_lagging", subject="pim"}', values: _ 1+0x20}
      - {series: 'joorsync_problem{job="joorsync", instance="a", kind="destination_set_aside", subject="pim"}', values: _ 1+0x20}
    alert_rule_test:
      - {eval_time: 2m, alertname: JoorsyncDestinationStuck, exp_alerts: []}
      - eval_time: 3m
        alertname: JoorsyncDestinationStuck
        exp_alerts:
          - exp_labels: {severity: critical, job: joorsync, destination: pim}
            exp_annotations:
              summary: Nothing goes through to the destination pim
              runbook: docs/runbook.md#joorsyncdestinationstuck
      - {eval_time: 0m, alertname: JoorsyncDestinationPaused, exp_alerts: []}
      - eval_time: 1m
        alertname: JoorsyncDestinationPaused
        exp_alerts:
          - exp_labels: {severity: warning, job: joorsync, destination: pim}
            exp_annotations:
              summary: The destination pim is paused until a person resumes it
              runbook: docs/runbook.md#joorsyncdestinationpaused
      - {eval_time: 15m, alertname: JoorsyncDestinationLagging, exp_alerts: []}
      - eval_time: 16m
        alertname: JoorsyncDestinationLagging
        exp_alerts:
          - exp_labels: {severity: warning, job: joorsync, destination: pim}
            exp_annotations:
              summary: The destination pim is hours behind the mirror
              runbook: docs/runbook.md#joorsyncdestinationlagging
      - {eval_time: 15m, alertname: JoorsyncDestinationProductsSetAside, exp_alerts: []}
      - eval_time: 16m
        alertname: JoorsyncDestinationProductsSetAside
        exp_alerts:
          - exp_labels: {severity: info, job: joorsync, destination: pim}
            exp_annotations:
              summary: The destination pim has products set aside
              runbook: docs/runbook.md#joorsyncdestinationproductssetaside
