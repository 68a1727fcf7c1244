package worker

import (
	"context"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"
	"golang.org/x/time/rate"

	"joorsync/activities"
	"joorsync/internal/starter"
	"joorsync/workflows"
)

// retryWorker runs the deliveries that wait for the mirror. They have a task queue
// of their own, so that holding them back delays nothing else.
func (d Deps) retryWorker(deliveries *activities.Deliveries, turns <-chan struct{}) worker.Worker {
	slots, _ := worker.NewFixedSizeSlotSupplier(64) // fails only for no slots
	tuner, _ := worker.NewCompositeTuner(worker.CompositeTunerOptions{
		ActivitySlotSupplier: pacedSlots{slots, turns},
		WorkflowSlotSupplier: slots, LocalActivitySlotSupplier: slots, NexusSlotSupplier: slots, SessionActivitySlotSupplier: slots, // unused
	})
	w := worker.New(d.Temporal.Client, workflows.RetryQueue, worker.Options{
		Identity: d.Identity, Tuner: tuner, MaxConcurrentActivityTaskPollers: 8, DisableWorkflowWorker: true, WorkerStopTimeout: stopTime,
	})
	w.RegisterActivity(deliveries)
	return w
}

// pacedSlots keeps a worker from asking for a task until it gets a turn.
type pacedSlots struct {
	worker.SlotSupplier
	turns <-chan struct{}
}

func (s pacedSlots) ReserveSlot(ctx context.Context, info worker.SlotReservationInfo) (*worker.SlotPermit, error) {
	select {
	case <-s.turns:
		return s.SlotSupplier.ReserveSlot(ctx, info)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// paceRetries hands out turns until ctx ends: freely, or one every few seconds
// while the brake is on. A retry that gets none stays in its task queue, where
// waiting costs Temporal no action. After an outage, CatchUp goes first.
func (d Deps) paceRetries(ctx context.Context, brake *activities.RetryBrake, turns chan<- struct{}) {
	const brakedPace = 5 * time.Second
	catchUps := rate.Sometimes{Interval: brakedPace} // stuck products can turn the brake on and off quickly
	look := time.Tick(100 * time.Millisecond)
	var lastTurn time.Time
	for wasOn := true; ctx.Err() == nil; { // deliveries may have piled up before this worker started
		on, offer := brake.IsOn(), turns
		if wasOn && !on {
			catchUps.Do(func() { d.catchUp(ctx) })
		}
		wasOn = on
		if on && time.Since(lastTurn) < brakedPace {
			offer = nil
		}
		select {
		case offer <- struct{}{}:
			lastTurn = time.Now()
		case <-look:
		}
	}
}

// catchUp runs CatchUp to its end, if more than a few deliveries wait.
func (d Deps) catchUp(ctx context.Context) {
	const few = 100
	quick, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	waiting, err := d.Temporal.CountRuns(quick, starter.Open)
	if err == nil && waiting > few {
		var run client.WorkflowRun
		if run, err = d.Temporal.StartCatchUp(quick); err == nil {
			err = run.Get(ctx, nil)
		}
	}
	if err != nil && ctx.Err() == nil {
		d.Log.Warn("cannot apply waiting deliveries in batches, so each workflow applies its own", "cause", err)
	}
}
