package cli

import (
	"context"
	"fmt"
	"time"

	"joorsync/internal/reconcile"

	"go.temporal.io/sdk/client"
)

// await waits for a workflow's result and shows its progress meanwhile.
func await[T any](ctx context.Context, e *env, run client.WorkflowRun, result *T, howToStop string, progress func() reconcile.Progress) error {
	notef("Started %s\n", e.ui().Workflow(run.GetID()))
	done := make(chan error, 1)
	go func() { done <- run.Get(ctx, result) }()
	meter := newMeter()
	defer meter.clear()
	for tick := time.Tick(meter.interval); ; {
		select {
		case err := <-done:
			if err != nil && ctx.Err() != nil {
				return fmt.Errorf("stopped waiting, but the workflow goes on; %s", howToStop)
			}
			return err
		case <-tick:
			meter.show(progress())
		}
	}
}
