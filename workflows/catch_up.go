package workflows

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"joorsync/activities"
)

// CatchUp applies in batches the deliveries that wait in their workflows, which is
// many times faster than running each workflow. A worker starts it after an outage.
// If it fails, each workflow still applies its own.
func CatchUp(ctx workflow.Context, _ activities.NoInput) (done activities.CaughtUp, err error) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		Summary:                "Read the waiting deliveries from their histories, and apply them",
		ScheduleToCloseTimeout: 30 * time.Minute,
		HeartbeatTimeout:       10 * time.Second,
		RetryPolicy:            &temporal.RetryPolicy{MaximumAttempts: 3},
	})
	err = workflow.ExecuteActivity(ctx, drain.ApplyWaiting).Get(ctx, &done)
	return done, err
}
