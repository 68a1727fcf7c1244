package replay

import (
	"context"
	"slices"
	"time"

	"joorsync/internal/catalog"
	"joorsync/internal/store"
	"joorsync/workflows"
)

// RecordStopped copies to the mirror the runs that have ended without success
// since a time. A run that is terminated can record nothing itself, so only
// Temporal's list tells of it. Each run's history is read once, and a call
// that is cut short keeps most of its work.
func (r *Replayer) RecordStopped(ctx context.Context, since time.Time) error {
	for runs, err := range workflows.ListRuns(ctx, r.Client, workflows.Unsuccessful+` AND `+closedSince(since)) {
		if err == nil {
			err = r.recordNew(ctx, runs)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func closedSince(t time.Time) string {
	return `CloseTime >= '` + t.UTC().Format(time.RFC3339Nano) + `'`
}

func (r *Replayer) recordNew(ctx context.Context, runs []workflows.Run) error {
	ids := make([]string, len(runs))
	for i, run := range runs {
		ids[i] = run.GetExecution().GetRunId()
	}
	unrecorded, err := r.Mirror.UnrecordedRuns(ctx, ids)
	if err != nil {
		return err
	}
	runs = slices.DeleteFunc(runs, func(run workflows.Run) bool { return !slices.Contains(unrecorded, run.GetExecution().GetRunId()) })
	inputs, err := workflows.InputsOf(ctx, r.Client, runs)
	if err != nil {
		return err
	}
	stopped := make([]store.StoppedRun, len(runs))
	for i, run := range runs {
		d, _ := inputs[i].Unpack()
		event, _ := catalog.Parse(d.Body) // a faulty body may still name its product
		stopped[i] = store.StoppedRun{
			RunID: run.GetExecution().GetRunId(), StoppedAt: run.GetCloseTime().AsTime(),
			Account: d.Account, DeliveryID: d.ID, ProductID: event.ProductID,
		}
	}
	return r.Mirror.RecordStopped(ctx, stopped)
}
