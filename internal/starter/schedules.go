package starter

import (
	"context"
	"fmt"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"joorsync/activities"
	"joorsync/workflows"
)

// ScheduleAccount returns the account whose schedule has this ID, if it is one.
func ScheduleAccount(id string) (account string, ok bool) {
	_, account, _ = strings.Cut(id, "/")
	return account, id == workflows.MonitorID(account) || id == workflows.ReconcileID(account)
}

// PruneSchedule removes old rows, for all accounts.
func PruneSchedule() client.ScheduleOptions {
	return every(time.Hour, client.ScheduleWorkflowAction{
		ID: workflows.SystemID("prune"), Workflow: workflows.Prune, Args: []any{activities.NoInput{}},
		StaticSummary: "Remove old rows", WorkflowExecutionTimeout: time.Hour,
	})
}

// MonitorSchedule looks after an account. Its first run, which comes at once,
// starts the first backfill.
func MonitorSchedule(account string, interval time.Duration) client.ScheduleOptions {
	schedule := every(interval, client.ScheduleWorkflowAction{
		ID: workflows.MonitorID(account), Workflow: workflows.MonitorSubscription, Args: []any{workflows.MonitorInput{Account: account}},
		StaticSummary: "Check " + account, WorkflowExecutionTimeout: 5 * time.Minute,
	})
	schedule.TriggerImmediately = true
	return schedule
}

// ReconcileSchedule reconciles an account daily.
func ReconcileSchedule(account string) client.ScheduleOptions {
	in := workflows.ReconcileInput{Account: account}
	schedule := every(24*time.Hour, client.ScheduleWorkflowAction{
		ID: workflows.ReconcileID(account), Workflow: workflows.Reconcile, Args: []any{in},
		StaticSummary: in.Summary(), WorkflowExecutionTimeout: 2*workflows.MaxReconcileTime + 2*time.Hour,
	})
	schedule.Spec.Jitter = time.Hour // so that accounts do not all start together
	return schedule
}

// every returns a schedule that skips a run while the last is open, so the action
// needs a timeout. After an outage of Temporal it starts one missed run at most.
//
// A worker updates an existing schedule only if its summary differs, so any
// change to a schedule must show in its summary.
func every(interval time.Duration, action client.ScheduleWorkflowAction) client.ScheduleOptions {
	action.TaskQueue = workflows.TaskQueue
	action.StaticSummary = workflows.Markdown(fmt.Sprintf("%s, every %s", action.StaticSummary, shortDuration.Replace(interval.String())))
	return client.ScheduleOptions{
		ID:            action.ID,
		Action:        &action,
		Spec:          client.ScheduleSpec{Intervals: []client.ScheduleIntervalSpec{{Every: interval}}},
		Overlap:       enums.SCHEDULE_OVERLAP_POLICY_SKIP,
		CatchupWindow: max(interval, 10*time.Second), // Temporal's minimum
	}
}

// shortDuration turns 24h0m0s into 24h, and 1m0s into 1m.
var shortDuration = strings.NewReplacer("h0m0s", "h", "m0s", "m")

// Schedules lists every schedule of the namespace, and says whether it is paused.
func (s *Starter) Schedules(ctx context.Context) (paused map[string]bool, err error) {
	paused = map[string]bool{}
	list, err := s.Client.ScheduleClient().List(ctx, client.ScheduleListOptions{})
	for err == nil && list.HasNext() {
		var entry *client.ScheduleListEntry
		if entry, err = list.Next(); err == nil {
			paused[entry.ID] = entry.Paused
		}
	}
	if err != nil {
		return nil, fmt.Errorf("list the schedules: %w", err)
	}
	return paused, nil
}

// IsPaused asks the schedule itself, since the list may lag. It is false if there is none.
func (s *Starter) IsPaused(ctx context.Context, scheduleID string) (bool, error) {
	if scheduleID == "" {
		return false, nil
	}
	described, err := s.Client.ScheduleClient().GetHandle(ctx, scheduleID).Describe(ctx)
	if err != nil && !IsGone(err) {
		return false, fmt.Errorf("see whether schedule %s is paused: %w", scheduleID, err)
	}
	return err == nil && described.Schedule.State.Paused, nil
}
