package replay

import (
	"context"
	"maps"
	"slices"
	"time"

	"go.temporal.io/api/workflow/v1"

	"joorsync/internal/catalog"
	"joorsync/internal/store"
)

// RecordStopped copies to the mirror the runs that have ended without success
// since a time. A run that is terminated can record nothing itself, so only
// Temporal's list tells of it. Each run's history is read once, and a call
// that is cut short keeps most of its work.
func (r *Replayer) RecordStopped(ctx context.Context, since time.Time) error {
	for page, err := range r.pages(ctx, withoutSuccess+` AND CloseTime >= '`+since.UTC().Format(time.RFC3339)+`'`) {
		if err != nil {
			return err
		}
		for batch := range slices.Chunk(page, 200) {
			if err := r.recordNew(ctx, batch); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Replayer) recordNew(ctx context.Context, listed []*workflow.WorkflowExecutionInfo) error {
	byRunID := map[string]*workflow.WorkflowExecutionInfo{}
	for _, run := range listed {
		byRunID[run.GetExecution().GetRunId()] = run
	}
	unrecorded, err := r.Mirror.UnrecordedRuns(ctx, slices.Collect(maps.Keys(byRunID)))
	if err != nil {
		return err
	}
	var runs []store.StoppedRun
	for _, id := range unrecorded {
		in, err := r.input(ctx, byRunID[id].GetExecution().GetWorkflowId(), id)
		if err != nil {
			return err
		}
		run := store.StoppedRun{RunID: id, StoppedAt: byRunID[id].GetCloseTime().AsTime()}
		if in.Check() == nil {
			d, _ := in.Unpack()
			event, _ := catalog.Parse(d.Body) // a faulty body may still name its product
			run.Account, run.DeliveryID, run.ProductID = d.Account, d.ID, event.ProductID
		}
		runs = append(runs, run)
	}
	return r.Mirror.RecordStopped(ctx, runs)
}
