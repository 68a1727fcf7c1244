package worker

import (
	"context"

	"go.temporal.io/sdk/worker"

	"joorsync/activities"
	"joorsync/workflows"
)

// retryWorker takes the deliveries that wait for the mirror. Their queue is their
// own, so that to hold them back delays nothing else.
func (d Deps) retryWorker(deliveries *activities.Deliveries) worker.Worker {
	slots, _ := worker.NewFixedSizeSlotSupplier(64) // fails only for no slots
	tuner, _ := worker.NewCompositeTuner(worker.CompositeTunerOptions{
		ActivitySlotSupplier: brakedSlots{slots, deliveries.Retries},
		WorkflowSlotSupplier: slots, LocalActivitySlotSupplier: slots, NexusSlotSupplier: slots, SessionActivitySlotSupplier: slots, // unused
	})
	w := worker.New(d.Client, workflows.RetryQueue, worker.Options{
		Tuner: tuner, MaxConcurrentActivityTaskPollers: 8, DisableWorkflowWorker: true, WorkerStopTimeout: stopTime,
	})
	w.RegisterActivity(deliveries)
	return w
}

// brakedSlots keeps a worker from asking for a task until the brake allows it.
type brakedSlots struct {
	worker.SlotSupplier
	brake *activities.RetryBrake
}

func (s brakedSlots) ReserveSlot(ctx context.Context, info worker.SlotReservationInfo) (*worker.SlotPermit, error) {
	if err := s.brake.Wait(ctx); err != nil {
		return nil, err
	}
	return s.SlotSupplier.ReserveSlot(ctx, info)
}
