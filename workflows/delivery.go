package workflows

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"joorsync/activities"
	"joorsync/internal/catalog"
)

// ApplyDelivery applies one webhook to the mirror and says what changed. It
// fails only if the body cannot be applied; an outage just delays it.
func ApplyDelivery(ctx workflow.Context, delivery activities.Delivery) (result catalog.Result, _ error) {
	// A local activity costs no further round trip to Temporal.
	quick := workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{
		StartToCloseTimeout: 5 * time.Second,
		RetryPolicy:         &temporal.RetryPolicy{MaximumAttempts: 1},
	})
	if err := workflow.ExecuteLocalActivity(quick, deliveries.ApplyToMirror, delivery).Get(ctx, &result); err != nil {
		// Only an ordinary activity shows its attempts and last error in the UI.
		retried := withBackOff(ctx, workflow.ActivityOptions{
			Summary:             "The first try failed; retrying until the mirror takes it",
			TaskQueue:           RetryQueue,
			StartToCloseTimeout: 5 * time.Minute,
			HeartbeatTimeout:    30 * time.Second, // only the work on a stored body heartbeats, and so may take longer
		})
		if err := workflow.ExecuteActivity(retried, deliveries.ApplyToMirror, delivery).Get(ctx, &result); err != nil {
			return result, err
		}
	}

	if isFirstReport(workflow.GetInfo(ctx), result) {
		result.Repeat, result.RecordedAt = false, time.Time{}
	}
	if result.Outcome == catalog.OutcomeFailed {
		return result, temporal.NewNonRetryableApplicationError(result.Reason, "CannotApply", nil, result)
	}
	return result, nil
}

// DrainMemo marks a run that the drain starts for a delivery that it has applied.
// The UI does not copy a memo to a run that a person starts.
const DrainMemo = "applied_by"

// isFirstReport reports whether a result only looks like a repeat, because the
// drain, CatchUp or a try whose answer was lost applied the delivery for this run.
func isFirstReport(run *workflow.Info, result catalog.Result) bool {
	wasReset := run.OriginalRunID != run.WorkflowExecution.RunID
	return !wasReset && (run.Memo.GetFields()[DrainMemo] != nil || result.RecordedAt.After(run.WorkflowStartTime))
}

// withBackOff retries an activity through an outage of a back end, with no limit on attempts.
func withBackOff(ctx workflow.Context, options workflow.ActivityOptions) workflow.Context {
	options.RetryPolicy = &temporal.RetryPolicy{InitialInterval: time.Second, MaximumInterval: 30 * time.Second}
	return workflow.WithActivityOptions(ctx, options)
}
