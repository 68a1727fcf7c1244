package workflows

import (
	"fmt"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"joorsync/activities"
)

// MonitorID is the ID of an account's monitor schedule.
func MonitorID(account string) string { return SystemID("monitor", account) }

// ScheduleAccount returns the account whose schedule has this ID, if it is one.
func ScheduleAccount(id string) (account string, ok bool) {
	_, account, _ = strings.Cut(id, "/")
	return account, id == MonitorID(account) || id == ReconcileID(account)
}

// PruneSchedule removes old rows, for all accounts.
func PruneSchedule() client.ScheduleOptions {
	return every(time.Hour, client.ScheduleWorkflowAction{
		ID: SystemID("prune"), Workflow: Prune, Args: []any{activities.NoInput{}},
		StaticSummary: "Remove old rows", WorkflowExecutionTimeout: time.Hour,
	})
}

// MonitorSchedule looks after an account. Its first run, which comes at once,
// starts the first backfill.
func MonitorSchedule(account string, interval time.Duration) client.ScheduleOptions {
	schedule := every(interval, client.ScheduleWorkflowAction{
		ID: MonitorID(account), Workflow: MonitorSubscription, Args: []any{MonitorInput{Account: account}},
		StaticSummary: "Check " + account, WorkflowExecutionTimeout: 5 * time.Minute,
	})
	schedule.TriggerImmediately = true
	return schedule
}

// ReconcileSchedule reconciles an account daily.
func ReconcileSchedule(account string) client.ScheduleOptions {
	in := ReconcileInput{Account: account}
	schedule := every(24*time.Hour, client.ScheduleWorkflowAction{
		ID: ReconcileID(account), Workflow: Reconcile, Args: []any{in},
		StaticSummary: ReconcileSummary(in), WorkflowExecutionTimeout: 2*maxReconcileTime + 2*time.Hour,
	})
	schedule.Spec.Jitter = time.Hour // so that accounts do not all start together
	return schedule
}

// every skips a run while the last is open, so each action has a timeout. After
// an outage of Temporal it makes up for one run at most.
//
// A worker updates an existing schedule only if its summary differs, so any
// change to a schedule must show in its summary.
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
