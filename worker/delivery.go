package worker

import (
	"context"
	"time"

	"go.temporal.io/sdk/worker"

	"joorsync/activities"
	"joorsync/workflows"
)

func (d Deps) registerDeliveries(r worker.Registry, deliveries *activities.Deliveries) {
	r.RegisterWorkflow(workflows.ApplyDelivery)
	r.RegisterActivity(deliveries)
	r.RegisterWorkflow(workflows.DrainInbox)
	r.RegisterWorkflow(workflows.CatchUp)
	r.RegisterActivity(activities.NewDrain(deliveries, d.Starter))
	r.RegisterWorkflow(workflows.Prune)
	r.RegisterActivity(&activities.Pruning{Store: d.Store, Inbox: d.Inbox})
}

// watchInbox runs DrainInbox whenever the inbox has work. Looking costs one
// index probe, where a schedule would cost Temporal actions even when idle.
func (d Deps) watchInbox(ctx context.Context) {
	failing := false
	for tick := time.Tick(100 * time.Millisecond); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		err := d.drainIfPending(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			d.Log.Warn("cannot drain the inbox; trying on", "cause", err)
		}
		failing = err != nil
	}
}

func (d Deps) drainIfPending(ctx context.Context) error {
	quick, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	if pending, err := d.Inbox.Pending(quick); err != nil || !pending {
		return err
	}
	run, err := d.Starter.StartDrain(quick)
	if err != nil {
		return err
	}
	return run.Get(ctx, nil)
}
