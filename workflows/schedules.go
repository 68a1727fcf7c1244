package workflows

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"joorsync/activities"
	"joorsync/internal/config"
)

// MonitorID is the ID of an account's monitor schedule.
func MonitorID(account string) string { return SystemID("monitor", account) }

// ScheduleAccount returns the account whose schedule has this ID, if it is one.
func ScheduleAccount(id string) (account string, ok bool) {
	_, account, _ = strings.Cut(id, "/")
	return account, config.CheckAccountName(account) == nil && (id == MonitorID(account) || id == ReconcileID(account))
}

// Schedules returns the schedules that the accounts call for, by ID.
//
// A worker updates an existing schedule only if its summary differs, so a
// change to a schedule must show in its summary.
func Schedules(accounts []config.Account, monitorInterval time.Duration) map[string]client.ScheduleOptions {
	schedules := map[string]client.ScheduleOptions{}
	add := func(s client.ScheduleOptions) { schedules[s.ID] = s }

	add(every(time.Hour, client.ScheduleWorkflowAction{
		ID: SystemID("prune"), Workflow: Prune, StaticSummary: "Remove old rows", WorkflowExecutionTimeout: time.Hour,
	}))
	for _, account := range accounts {
		exports := isOn(account, config.Export)
		if exports || isOn(account, config.Monitoring) {
			monitor := every(monitorInterval, client.ScheduleWorkflowAction{
				ID: MonitorID(account.Name), Workflow: MonitorSubscription, Args: []any{MonitorInput{Account: account.Name}},
				StaticSummary: "Check " + account.Name, WorkflowExecutionTimeout: 5 * time.Minute,
			})
			monitor.TriggerImmediately = true // its first run starts the first backfill
			add(monitor)
		}
		if exports {
			in := activities.ReconcileInput{Account: account.Name}
			daily := every(24*time.Hour, client.ScheduleWorkflowAction{
				ID: ReconcileID(account.Name), Workflow: Reconcile, Args: []any{in},
				StaticSummary: "Reconcile " + account.Name, WorkflowExecutionTimeout: 2*maxReconcileTime + 2*time.Hour,
			})
			daily.Spec.Jitter = time.Hour // so that accounts do not all start together
			add(daily)
		}
	}
	return schedules
}

// isOn counts a feature whose keys cannot be decrypted as on: that is a fault,
// which its runs should report.
func isOn(account config.Account, feature config.Feature) bool {
	_, off := errors.AsType[*config.OffError](account.Require(feature))
	return !off
}

// every skips a run while the last is open, so each action has a timeout. After
// an outage of Temporal it makes up for one run at most.
func every(interval time.Duration, action client.ScheduleWorkflowAction) client.ScheduleOptions {
	action.TaskQueue = TaskQueue
	action.StaticSummary = Markdown(fmt.Sprintf("%s, every %s", action.StaticSummary, shortDuration.Replace(interval.String())))
	return client.ScheduleOptions{
		ID:            action.ID,
		Action:        &action,
		Spec:          client.ScheduleSpec{Intervals: []client.ScheduleIntervalSpec{{Every: interval}}},
		Overlap:       enums.SCHEDULE_OVERLAP_POLICY_SKIP,
		CatchupWindow: max(interval, 10*time.Second), // Temporal's least
	}
}

// shortDuration turns 24h0m0s into 24h, and 1m0s into 1m.
var shortDuration = strings.NewReplacer("h0m0s", "h", "m0s", "m")
