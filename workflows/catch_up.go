package workflows

import (
	"context"
	"iter"
	"slices"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"joorsync/activities"
	"joorsync/internal/catalog"
)

// CatchUp applies in batches the deliveries that wait in their workflows, which
// is many times faster than to run those. A worker starts it after an outage.
// It is only a short cut: if it fails, each workflow still applies its own.
func CatchUp(ctx workflow.Context, _ activities.NoInput) (done activities.CaughtUp, err error) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		Summary:                "Read the waiting deliveries from their histories, and apply them",
		ScheduleToCloseTimeout: 30 * time.Minute,
		HeartbeatTimeout:       10 * time.Second,
		RetryPolicy:            &temporal.RetryPolicy{MaximumAttempts: 3},
	})
	var drain *activities.Drain
	err = workflow.ExecuteActivity(ctx, drain.ApplyWaiting).Get(ctx, &done)
	return done, err
}

// StartCatchUp starts CatchUp, or finds the run that is open.
func (s *Starter) StartCatchUp(ctx context.Context) (client.WorkflowRun, error) {
	return s.startOrJoin(ctx, "catch-up", "Apply the deliveries that piled up in Temporal", CatchUp)
}

// Waiting reads the deliveries whose workflows are open and hold their bodies, in
// batches. The oldest come first, so that readers see the changes in their order.
func (s *Starter) Waiting(ctx context.Context) iter.Seq2[[]catalog.Delivery, error] {
	return func(yield func([]catalog.Delivery, error) bool) {
		var all []Run
		for runs, err := range ListRuns(ctx, s.client, Open) {
			if all = append(all, runs...); err != nil {
				yield(nil, err)
				return
			}
		}
		slices.SortFunc(all, func(a, b Run) int { return a.GetStartTime().AsTime().Compare(b.GetStartTime().AsTime()) })
		for runs := range slices.Chunk(all, runsAtATime) {
			inputs, err := InputsOf(ctx, s.client, runs)
			var batch []catalog.Delivery
			for _, in := range inputs {
				if d, inline := in.Unpack(); inline {
					batch = append(batch, d)
				}
			}
			if !yield(batch, err) {
				return
			}
		}
	}
}
