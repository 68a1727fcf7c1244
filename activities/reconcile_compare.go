package activities

import (
	"context"

	"golang.org/x/sync/errgroup"

	"joorsync/internal/catalog"
	"joorsync/internal/reconcile"
)

// Batches is the next few batches of a run, and what is known of its export.
type Batches struct {
	RunID     int64    `json:"run"`
	After     int64    `json:"after_batch"`
	Whole     bool     `json:"export_is_whole"`
	Untrusted []string `json:"untrusted,omitempty"`

	// Products, for the progress bar.
	Done  int `json:"done"`
	Total int `json:"total"`
}

// Compared is the plan for some batches.
type Compared struct {
	reconcile.Plan
	Next int64 `json:"more_after_batch,omitempty"`
}

// Compare works out what the next batches would do. It changes no product, and is safe to call twice.
func (a *Exports) Compare(ctx context.Context, in Batches) (compared Compared, err error) {
	compared.Next, err = eachBatch(ctx, a, in, "Comparing", false, a.Mirror.Exports.Compare, compared.Add)
	return compared, err
}

// PlanRecord is the plan of a run over the whole catalog, and its findings about the export.
type PlanRecord struct {
	RunID    int64              `json:"run"`
	Plan     reconcile.Plan     `json:"plan"`
	Findings reconcile.Findings `json:"findings"`
}

// RecordPlan stores the findings for later runs. Its input puts the whole plan
// into the history. Safe to call twice.
func (a *Exports) RecordPlan(ctx context.Context, in PlanRecord) error {
	progress := reconcile.Progress{Step: "Comparing", Done: in.Plan.Products, Total: in.Plan.Products}
	_, err := step(ctx, a, in.RunID, progress, func(run *reconcile.Run) (struct{}, error) {
		return struct{}{}, a.Mirror.Runs.SaveFindings(ctx, run, in.Findings)
	})
	return err
}

// eachBatch calls do for a few seconds' worth of batches, and add with each result in order. It runs
// two at once, so that one is judged while the other waits for PostgreSQL. next is 0 after the last batch.
func eachBatch[T any](
	ctx context.Context, a *Exports, in Batches, stepName string, toWrite bool,
	do func(context.Context, *reconcile.Run, reconcile.Export, int64) (T, error), add func(T),
) (next int64, err error) {
	const batchesPerStep, atOnce = 40, 2
	return step(ctx, a, in.RunID, reconcile.Progress{Step: stepName, Done: in.Done, Total: in.Total}, func(run *reconcile.Run) (next int64, _ error) {
		ids, err := a.Mirror.Exports.Batches(ctx, run, toWrite, in.After, batchesPerStep+1)
		if err != nil {
			return 0, err
		}
		export, err := a.Mirror.Exports.Get(ctx, run) // fails if the run has ended, in which case ids may be incomplete
		if err != nil {
			return 0, err
		}
		export.Lag, export.Whole, export.Untrusted = a.Lag, in.Whole, catalog.PartsNamed(in.Untrusted)
		if len(ids) > batchesPerStep {
			ids, next = ids[:batchesPerStep], ids[batchesPerStep-1]
		}

		results := make([]T, len(ids))
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(atOnce)
		for i, id := range ids {
			group.Go(func() (err error) {
				results[i], err = do(ctx, run, export, id)
				return err
			})
		}
		err = group.Wait()
		for _, result := range results {
			add(result)
		}
		return next, err
	})
}
