package workflows

import (
	"fmt"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"joorsync/activities"
)

// DrainInbox applies the deliveries that wait in the inbox, and then gives
// each its workflow. A worker starts it whenever it sees such deliveries, so a
// run may end early to keep its history small.
func DrainInbox(ctx workflow.Context, _ activities.NoInput) (total activities.Drained, _ error) {
	const maxRounds = 100
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		Summary:             "Apply the backlog in batches, then start its workflows",
		StartToCloseTimeout: 5 * time.Minute,
		HeartbeatTimeout:    10 * time.Second,
		// The whole backlog waits on this one activity, so it never backs off far.
		RetryPolicy: &temporal.RetryPolicy{InitialInterval: time.Second, MaximumInterval: 2 * time.Second},
	})
	for range maxRounds {
		var round activities.Drained
		if err := workflow.ExecuteActivity(ctx, drain.WorkOffInbox).Get(ctx, &round); err != nil {
			return total, err
		}
		total.Applied += round.Applied
		total.Started += round.Started
		total.More = round.More
		if !total.More {
			break
		}
		workflow.SetCurrentDetails(ctx, fmt.Sprintf("%d deliveries applied, %d workflows started", total.Applied, total.Started))
	}
	return total, nil
}
