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

  - name: one process that cannot read a back end is enough
    interval: 1m
    input_series:
      - {series: 'joorsync_backend_up{job="joorsync", instance="a", backend="mirror"}', values: 1+0x10}
      - {series: 'joorsync_backend_up{job="joorsync", instance="b", backend="mirror"}', values: 1 0+0x6 1 1}
      - {series: 'joorsync_backend_up{job="joorsync", instance="a", backend="inbox"}', values: 1 0 0 1+0x7}
    alert_rule_test:
      - {eval_time: 2m, alertname: JoorsyncBackEndDown, exp_alerts: []}
      - eval_time: 7m
        alertname: JoorsyncBackEndDown
        exp_alerts:
          - exp_labels: {severity: critical, job: joorsync, backend: mirror}
            exp_annotations:
              summary: joorsync cannot read its mirror back end
              runbook: docs/runbook.md#joorsyncbackenddown
      - {eval_time: 9m, alertname: JoorsyncBackEndDown, exp_alerts: []}

  - name: the first rejection fires, once for all processes, and scanners do not
    interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{job="joorsync", instance="a"}', values: -9000+0x60}
      - {series: 'process_start_time_seconds{job="joorsync", instance="b"}', values: -9000+0x60}
      - {series: 'joorsync_ingress_rejections_total{job="joorsync", instance="a", reason="signature"}', values: 0+0x4 1+0x20}
      - {series: 'joorsync_ingress_rejections_total{job="joorsync", instance="b", reason="signature"}', values: 0+0x4 1+0x20}
      - {series: 'joorsync_ingress_rejections_total{job="joorsync", instance="a", reason="timestamp"}', values: 7+0x25}
      - {series: 'joorsync_ingress_rejections_total{job="joorsync", instance="a", reason="route"}', values: 0+9x25}
      - {series: 'joorsync_ingress_rejections_total{job="joorsync", instance="a", reason="storage"}', values: 0+9x25}
    alert_rule_test:
      - {eval_time: 4m, alertname: JoorsyncSignatureRejections, exp_alerts: []}
      - eval_time: 5m
        alertname: JoorsyncSignatureRejections
        exp_alerts:
          - exp_labels: {severity: critical, job: joorsync, reason: signature}
            exp_annotations:
              summary: Webhooks fail verification (signature); JOOR retries for only 36 minutes
              runbook: docs/runbook.md#joorsyncsignaturerejections
      - {eval_time: 16m, alertname: JoorsyncSignatureRejections, exp_alerts: []}

  - name: a rejection before the first scrape fires
    interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{job="joorsync", instance="a"}', values: _x5 290+0x20}
      - {series: 'joorsync_ingress_rejections_total{job="joorsync", instance="a", reason="header"}', values: _x5 1+0x20}
      - {series: 'joorsync_ingress_rejections_total{job="joorsync", instance="a", reason="signature"}', values: _x5 0+0x20}
    alert_rule_test:
      - eval_time: 5m
        alertname: JoorsyncSignatureRejections
        exp_alerts:
          - exp_labels: {severity: critical, job: joorsync, reason: header}
            exp_annotations:
              summary: Webhooks fail verification (header); JOOR retries for only 36 minutes
              runbook: docs/runbook.md#joorsyncsignaturerejections
      - {eval_time: 16m, alertname: JoorsyncSignatureRejections, exp_alerts: []}

  - name: a rejection after a restart fires, though the count looks flat
    interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{job="joorsync", instance="a"}', values: -9000+0x14 890+0x5}
      - {series: 'joorsync_ingress_rejections_total{job="joorsync", instance="a", reason="timestamp"}', values: 1+0x20}
    alert_rule_test:
      - {eval_time: 14m, alertname: JoorsyncSignatureRejections, exp_alerts: []}
      - eval_time: 15m
        alertname: JoorsyncSignatureRejections
        exp_alerts:
          - exp_labels: {severity: critical, job: joorsync, reason: timestamp}
            exp_annotations:
              summary: Webhooks fail verification (timestamp); JOOR retries for only 36 minutes
              runbook: docs/runbook.md#joorsyncsignaturerejections

  - name: old rejections stay quiet when Prometheus first meets their process
    interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{job="joorsync", instance="a"}', values: _x5 -9000+0x5}
      - {series: 'joorsync_ingress_rejections_total{job="joorsync", instance="a", reason="signature"}', values: _x5 40+0x5}
    alert_rule_test:
      - {eval_time: 5m, alertname: JoorsyncSignatureRejections, exp_alerts: []}
      - {eval_time: 8m, alertname: JoorsyncSignatureRejections, exp_alerts: []}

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

  - name: an unapplied delivery may wait minutes, and an applied one hours
    interval: 1m
    input_series:
      - {series: 'joorsync_inbox_age_seconds{job="joorsync", instance="a", stage="unapplied"}', values: 0+60x10 0+0x120}
      - {series: 'joorsync_inbox_age_seconds{job="joorsync", instance="b", stage="unapplied"}', values: 0+60x10 0+0x120}
      - {series: 'joorsync_inbox_age_seconds{job="joorsync", instance="a", stage="awaiting_workflow"}', values: 0+60x130}
      - {series: 'joorsync_inbox_age_seconds{job="joorsync", instance="b", stage="awaiting_workflow"}', values: 0+60x130}
    alert_rule_test:
      - {eval_time: 5m, alertname: JoorsyncBacklogOld, exp_alerts: []}
      - eval_time: 9m
        alertname: JoorsyncBacklogOld
        exp_alerts:
          - exp_labels: {severity: warning, job: joorsync, stage: unapplied}
            exp_annotations:
              summary: Acknowledged deliveries are stuck at the stage unapplied
              runbook: docs/runbook.md#joorsyncbacklogold
      - {eval_time: 60m, alertname: JoorsyncBacklogOld, exp_alerts: []}
      - eval_time: 125m
        alertname: JoorsyncBacklogOld
        exp_alerts:
          - exp_labels: {severity: warning, job: joorsync, stage: awaiting_workflow}
            exp_annotations:
              summary: Acknowledged deliveries are stuck at the stage awaiting_workflow
              runbook: docs/runbook.md#joorsyncbacklogold

  - name: a backlog in Temporal fires while the inbox is empty
    interval: 1m
    input_series:
      - {series: 'joorsync_workflows_overdue{job="joorsync", instance="a"}', values: 0+0x4 3+0x5}
      - {series: 'joorsync_workflows_overdue{job="joorsync", instance="b"}', values: 0+0x4 3+0x5}
      - {series: 'joorsync_inbox_age_seconds{job="joorsync", instance="a", stage="unapplied"}', values: 0+0x10}
    alert_rule_test:
      - {eval_time: 4m, alertname: JoorsyncBacklogOld, exp_alerts: []}
      - eval_time: 8m
        alertname: JoorsyncBacklogOld
        exp_alerts:
          - exp_labels: {severity: warning, job: joorsync, stage: workflow}
            exp_annotations:
              summary: Acknowledged deliveries are stuck at the stage workflow
              runbook: docs/runbook.md#joorsyncbacklogold

  - name: the first failure fires until a later reconciliation
    interval: 1m
    input_series:
      - {series: 'joorsync_last_failure_timestamp_seconds{job="joorsync", instance="a", account="default"}', values: _x3 170+0x10}
      - {series: 'joorsync_last_failure_timestamp_seconds{job="joorsync", instance="b", account="default"}', values: _x3 170+0x10}
      - {series: 'joorsync_last_reconciliation_timestamp_seconds{job="joorsync", instance="a", account="default"}', values: -500+0x7 400+0x5}
      - {series: 'joorsync_last_reconciliation_timestamp_seconds{job="joorsync", instance="b", account="default"}', values: -500+0x7 400+0x5}
    alert_rule_test:
      - {eval_time: 2m, alertname: JoorsyncDeliveriesFailed, exp_alerts: []}
      - eval_time: 3m
        alertname: JoorsyncDeliveriesFailed
        exp_alerts:
          - exp_labels: {severity: warning, job: joorsync, account: default}
            exp_annotations:
              summary: A delivery for account default cannot be applied
              runbook: docs/runbook.md#joorsyncdeliveriesfailed
      - {eval_time: 8m, alertname: JoorsyncDeliveriesFailed, exp_alerts: []}

  - name: without reconciliations a failure fires for a day
    interval: 1m
    input_series:
      - {series: 'joorsync_last_failure_timestamp_seconds{job="joorsync", instance="a", account="default"}', values: -86100+0x10}
    alert_rule_test:
      - eval_time: 4m
        alertname: JoorsyncDeliveriesFailed
        exp_alerts:
          - exp_labels: {severity: warning, job: joorsync, account: default}
            exp_annotations:
              summary: A delivery for account default cannot be applied
              runbook: docs/runbook.md#joorsyncdeliveriesfailed
      - {eval_time: 6m, alertname: JoorsyncDeliveriesFailed, exp_alerts: []}

  - name: expired deliveries are not added up across processes
    interval: 1m
    input_series:
      - {series: 'joorsync_feature_enabled{job="joorsync", instance="a", feature="monitoring", account="default"}', values: 0+0x9}
      - {series: 'joorsync_feature_enabled{job="joorsync", instance="b", feature="monitoring", account="default"}', values: 1+0x9}
      - {series: 'joorsync_expired_24h{job="joorsync", instance="a", account="default"}', values: 0 0 2 2 0}
      - {series: 'joorsync_expired_24h{job="joorsync", instance="b", account="default"}', values: 0 0 2 2 0}
      - {series: 'joorsync_feature_enabled{job="joorsync", instance="a", feature="monitoring", account="off"}', values: 0+0x9}
      - {series: 'joorsync_expired_24h{job="joorsync", instance="a", account="off"}', values: 5+0x9}
    alert_rule_test:
      - {eval_time: 1m, alertname: JoorsyncDeliveriesExpired, exp_alerts: []}
      - eval_time: 2m
        alertname: JoorsyncDeliveriesExpired
        exp_alerts:
          - exp_labels: {severity: warning, job: joorsync, account: default}
            exp_annotations:
              summary: JOOR gave up on 2 of the deliveries for account default in the last 24 hours
              runbook: docs/runbook.md#joorsyncdeliveriesexpired
      - {eval_time: 4m, alertname: JoorsyncDeliveriesExpired, exp_alerts: []}

  - name: a suspension fires unless it is resumed soon
    interval: 1m
    input_series:
      - {series: 'joorsync_feature_enabled{job="joorsync", instance="a", feature="monitoring", account="default"}', values: 0+0x30}
      - {series: 'joorsync_feature_enabled{job="joorsync", instance="b", feature="monitoring", account="default"}', values: 1+0x30}
      - {series: 'joorsync_subscription_state{job="joorsync", instance="a", state="active", account="default"}', values: 1 0+0x4 1+0x4 0+0x12 1}
      - {series: 'joorsync_subscription_state{job="joorsync", instance="b", state="active", account="default"}', values: 1 0+0x4 1+0x4 0+0x12 1}
      - {series: 'joorsync_feature_enabled{job="joorsync", instance="a", feature="monitoring", account="off"}', values: 0+0x30}
      - {series: 'joorsync_subscription_state{job="joorsync", instance="a", state="active", account="off"}', values: 0+0x30}
    alert_rule_test:
      - {eval_time: 5m, alertname: JoorsyncSubscriptionSuspended, exp_alerts: []}
      - {eval_time: 12m, alertname: JoorsyncSubscriptionSuspended, exp_alerts: []}
      - eval_time: 22m
        alertname: JoorsyncSubscriptionSuspended
        exp_alerts:
          - exp_labels: {severity: critical, job: joorsync, account: default}
            exp_annotations:
              summary: The subscription of account default is not active, so no webhooks come
              runbook: docs/runbook.md#joorsyncsubscriptionsuspended
      - {eval_time: 24m, alertname: JoorsyncSubscriptionSuspended, exp_alerts: []}

  - name: a relapse fires at once
    interval: 1m
    input_series:
      - {series: 'joorsync_feature_enabled{job="joorsync", instance="a", feature="monitoring", account="default"}', values: 0+0x5}
      - {series: 'joorsync_feature_enabled{job="joorsync", instance="b", feature="monitoring", account="default"}', values: 1+0x5}
      - {series: 'joorsync_subscription_relapses{job="joorsync", instance="a", account="default"}', values: 0 0 1 1}
      - {series: 'joorsync_subscription_relapses{job="joorsync", instance="b", account="default"}', values: 0 0 1 1}
    alert_rule_test:
      - {eval_time: 1m, alertname: JoorsyncSuspendedAgain, exp_alerts: []}
      - eval_time: 2m
        alertname: JoorsyncSuspendedAgain
        exp_alerts:
          - exp_labels: {severity: critical, job: joorsync, account: default}
            exp_annotations:
              summary: JOOR suspended account default again soon after a resume
              runbook: docs/runbook.md#joorsyncsuspendedagain

  - name: a monitor that stops fires, and one that is turned off does not
    interval: 1m
    input_series:
      - {series: 'joorsync_feature_enabled{job="joorsync", instance="a", feature="monitoring", account="default"}', values: 0+0x40}
      - {series: 'joorsync_feature_enabled{job="joorsync", instance="b", feature="monitoring", account="default"}', values: 1+0x40}
      - {series: 'joorsync_feature_enabled{job="joorsync", instance="a", feature="monitoring", account="off"}', values: 0+0x40}
      - {series: 'joorsync_monitor_interval_seconds{job="joorsync", instance="a"}', values: 60+0x40}
      - {series: 'joorsync_backend_up{job="joorsync", instance="a", backend="mirror"}', values: 1+0x40}
      - {series: 'joorsync_last_monitor_timestamp_seconds{job="joorsync", instance="a", account="default"}', values: 0+60x20 1200+0x19}
      - {series: 'joorsync_last_monitor_timestamp_seconds{job="joorsync", instance="b", account="default"}', values: 0+60x20 1200+0x19}
    alert_rule_test:
      - {eval_time: 20m, alertname: JoorsyncMonitorSilent, exp_alerts: []}
      - {eval_time: 30m, alertname: JoorsyncMonitorSilent, exp_alerts: []}
      - eval_time: 34m
        alertname: JoorsyncMonitorSilent
        exp_alerts:
          - exp_labels: {severity: warning, job: joorsync, account: default}
            exp_annotations:
              summary: The subscription of account default is not being checked
              runbook: docs/runbook.md#joorsyncmonitorsilent

  - name: a monitor that has never worked fires, once the mirror can say so
    interval: 1m
    input_series:
      - {series: 'joorsync_feature_enabled{job="joorsync", instance="a", feature="monitoring", account="default"}', values: 0+0x40}
      - {series: 'joorsync_feature_enabled{job="joorsync", instance="b", feature="monitoring", account="default"}', values: 1+0x40}
      - {series: 'joorsync_monitor_interval_seconds{job="joorsync", instance="a"}', values: 60+0x40}
      - {series: 'joorsync_backend_up{job="joorsync", instance="a", backend="mirror"}', values: 0+0x19 1+0x20}
    alert_rule_test:
      - {eval_time: 19m, alertname: JoorsyncMonitorSilent, exp_alerts: []}
      - eval_time: 31m
        alertname: JoorsyncMonitorSilent
        exp_alerts:
          - exp_labels: {severity: warning, job: joorsync, account: default}
            exp_annotations:
              summary: The subscription of account default is not being checked
              runbook: docs/runbook.md#joorsyncmonitorsilent

  - name: a long interval is no silence
    interval: 1m
    input_series:
      - {series: 'joorsync_feature_enabled{job="joorsync", instance="a", feature="monitoring", account="default"}', values: 0+0x40}
      - {series: 'joorsync_feature_enabled{job="joorsync", instance="b", feature="monitoring", account="default"}', values: 1+0x40}
      - {series: 'joorsync_monitor_interval_seconds{job="joorsync", instance="a"}', values: 3600+0x40}
      - {series: 'joorsync_backend_up{job="joorsync", instance="a", backend="mirror"}', values: 1+0x40}
      - {series: 'joorsync_last_monitor_timestamp_seconds{job="joorsync", instance="a", account="default"}', values: 0+0x40}
    alert_rule_test:
      - {eval_time: 40m, alertname: JoorsyncMonitorSilent, exp_alerts: []}

  - name: a reconciliation is due daily, and after a loss even with no export
    interval: 1m
    input_series:
      - {series: 'joorsync_backend_up{job="joorsync", instance="a", backend="mirror"}', values: 1+0x130}
      - {series: 'joorsync_feature_enabled{job="joorsync", instance="a", feature="export", account="fresh"}', values: 1+0x130}
      - {series: 'joorsync_last_reconciliation_timestamp_seconds{job="joorsync", instance="a", account="fresh"}', values: -3600+0x130}
      - {series: 'joorsync_resync_pending{job="joorsync", instance="a", account="fresh"}', values: 0+0x130}
      - {series: 'joorsync_feature_enabled{job="joorsync", instance="a", feature="export", account="stale"}', values: 1+0x130}
      - {series: 'joorsync_last_reconciliation_timestamp_seconds{job="joorsync", instance="a", account="stale"}', values: -90000+0x130}
      - {series: 'joorsync_feature_enabled{job="joorsync", instance="a", feature="export", account="never"}', values: 1+0x130}
      - {series: 'joorsync_feature_enabled{job="joorsync", instance="a", feature="export", account="off"}', values: 0+0x130}
      - {series: 'joorsync_feature_enabled{job="joorsync", instance="a", feature="export", account="lost"}', values: 0+0x130}
      - {series: 'joorsync_resync_pending{job="joorsync", instance="a", account="lost"}', values: 1+0x130}
    alert_rule_test:
      - {eval_time: 110m, alertname: JoorsyncReconciliationOverdue, exp_alerts: []}
      - eval_time: 125m
        alertname: JoorsyncReconciliationOverdue
        exp_alerts:
          - exp_labels: {severity: warning, job: joorsync, account: stale}
            exp_annotations:
              summary: Account stale has needed a complete reconciliation for 2 hours
              runbook: docs/runbook.md#joorsyncreconciliationoverdue
          - exp_labels: {severity: warning, job: joorsync, account: never}
            exp_annotations:
              summary: Account never has needed a complete reconciliation for 2 hours
              runbook: docs/runbook.md#joorsyncreconciliationoverdue
          - exp_labels: {severity: warning, job: joorsync, account: lost}
            exp_annotations:
              summary: Account lost has needed a complete reconciliation for 2 hours
              runbook: docs/runbook.md#joorsyncreconciliationoverdue

  - name: a mirror that is down does not pass for a missing reconciliation
    interval: 1m
    input_series:
      - {series: 'joorsync_backend_up{job="joorsync", instance="a", backend="mirror"}', values: 0+0x130}
      - {series: 'joorsync_feature_enabled{job="joorsync", instance="a", feature="export", account="default"}', values: 1+0x130}
    alert_rule_test:
      - {eval_time: 125m, alertname: JoorsyncReconciliationOverdue, exp_alerts: []}

  - name: discrepancies get an hour to close by themselves
    interval: 1m
    input_series:
      - {series: 'joorsync_open_discrepancies{job="joorsync", instance="a", account="default"}', values: 4+0x64 0}
      - {series: 'joorsync_open_discrepancies{job="joorsync", instance="b", account="default"}', values: 4+0x64 0}
    alert_rule_test:
      - {eval_time: 59m, alertname: JoorsyncDiscrepanciesOpen, exp_alerts: []}
      - eval_time: 61m
        alertname: JoorsyncDiscrepanciesOpen
        exp_alerts:
          - exp_labels: {severity: info, job: joorsync, account: default}
            exp_annotations:
              summary: Account default has discrepancies that wait for a decision
              runbook: docs/runbook.md#joorsyncdiscrepanciesopen
      - {eval_time: 65m, alertname: JoorsyncDiscrepanciesOpen, exp_alerts: []}
