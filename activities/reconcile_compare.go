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
	plans, next, err := eachBatch(ctx, a, in, "Comparing", false, a.Mirror.Exports.Compare)
	for _, plan := range plans {
		compared.Add(plan)
	}
	compared.Next = next
	return compared, err
}

// PlanRecord is the plan of a run over the whole catalog, and what that taught about the export.
type PlanRecord struct {
	RunID    int64              `json:"run"`
	Plan     reconcile.Plan     `json:"plan"`
	Findings reconcile.Findings `json:"findings"`
}

// RecordPlan keeps the findings for later runs to go by. Its input puts the whole
// plan into the history. Safe to call twice.
func (a *Exports) RecordPlan(ctx context.Context, in PlanRecord) error {
	progress := reconcile.Progress{Step: "Comparing", Done: in.Plan.Products, Total: in.Plan.Products}
	return a.step(ctx, in.RunID, progress, func(run *reconcile.Run) error { return a.Mirror.Runs.SaveFindings(ctx, run, in.Findings) })
}

// eachBatch calls do for a few seconds' worth of batches. It runs two at once, so that
// one is judged while the other waits for PostgreSQL. next is 0 after the last batch.
func eachBatch[T any](
	ctx context.Context, a *Exports, in Batches, step string, toWrite bool,
	do func(context.Context, *reconcile.Run, reconcile.Export, int64) (T, error),
) (results []T, next int64, err error) {
	const batchesPerStep, atOnce = 40, 2
	err = a.step(ctx, in.RunID, reconcile.Progress{Step: step, Done: in.Done, Total: in.Total}, func(run *reconcile.Run) error {
		ids, err := a.Mirror.Exports.Batches(ctx, run, toWrite, in.After, batchesPerStep+1)
		if err != nil {
			return err
		}
		export, err := a.Mirror.Exports.Get(ctx, run) // which also shows that the batches were all there
		if err != nil {
			return err
		}
		export.Lag, export.Whole, export.Untrusted = a.Lag, in.Whole, catalog.PartsNamed(in.Untrusted)
		if len(ids) > batchesPerStep {
			ids, next = ids[:batchesPerStep], ids[batchesPerStep-1]
		}

		results = make([]T, len(ids))
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(atOnce)
		for i, id := range ids {
			group.Go(func() (err error) {
				results[i], err = do(ctx, run, export, id)
				return err
			})
		}
		return group.Wait()
	})
	return results, next, err
}
