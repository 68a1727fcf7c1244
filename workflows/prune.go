package workflows

import (
	"time"

	"go.temporal.io/sdk/workflow"

	"joorsync/activities"
)

// Prune removes old rows and counts them. It has a timeout, since its schedule skips while a run is open.
func Prune(ctx workflow.Context, _ activities.NoInput) (pruned activities.Pruned, err error) {
	ctx = withBackOff(ctx, workflow.ActivityOptions{
		Summary:                "Remove old bodies, history, inbox rows and ledger rows",
		StartToCloseTimeout:    20 * time.Minute,
		ScheduleToCloseTimeout: 45 * time.Minute,
		HeartbeatTimeout:       30 * time.Second,
	})
	err = workflow.ExecuteActivity(ctx, pruning.PruneOldRows).Get(ctx, &pruned)
	return pruned, err
}
