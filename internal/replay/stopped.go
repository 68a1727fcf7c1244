package replay

import (
	"context"
	"slices"
	"time"

	"joorsync/internal/catalog"
	"joorsync/internal/starter"
	"joorsync/internal/store/deliveries"
)

// RecordStopped copies to the mirror the runs that have ended without success since a time.
// A terminated run cannot record anything itself, so this reads Temporal's list. Each
// run's history is read once, and an interrupted call keeps most of its work.
func (r *Replayer) RecordStopped(ctx context.Context, since time.Time) error {
	condition := starter.Unsuccessful + ` AND ` + starter.ClosedSince(since)
	return r.Temporal.EachRun(ctx, condition, func(runs []starter.Run) error { return r.recordNew(ctx, runs) })
}

func (r *Replayer) recordNew(ctx context.Context, runs []starter.Run) error {
	ids := make([]string, len(runs))
	for i, run := range runs {
		ids[i] = run.GetExecution().GetRunId()
	}
	unrecorded, err := r.Mirror.Deliveries.UnrecordedRuns(ctx, ids)
	if err != nil {
		return err
	}
	runs = slices.DeleteFunc(runs, func(run starter.Run) bool { return !slices.Contains(unrecorded, run.GetExecution().GetRunId()) })
	inputs, err := r.Temporal.InputsOf(ctx, runs)
	if err != nil {
		return err
	}
	stopped := make([]deliveries.StoppedRun, len(runs))
	for i, run := range runs {
		d, _ := inputs[i].Unpack()
		event, _ := catalog.Parse(d.Body) // a faulty body may still name its product
		stopped[i] = deliveries.StoppedRun{
			RunID: run.GetExecution().GetRunId(), StoppedAt: run.GetCloseTime().AsTime(),
			Account: d.Account, DeliveryID: d.ID, ProductID: event.ProductID,
		}
	}
	return r.Mirror.Deliveries.RecordStopped(ctx, stopped)
}
