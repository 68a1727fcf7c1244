package activities

import (
	"context"

	"golang.org/x/sync/errgroup"

	"joorsync/internal/catalog"
	"joorsync/internal/reconcile"
	"joorsync/internal/store"
)

// Stretch is the next few batches of a run, and what is known of its export.
type Stretch struct {
	RunID     int64    `json:"run"`
	After     int64    `json:"after_batch"`
	Whole     bool     `json:"export_is_whole"`
	Untrusted []string `json:"untrusted,omitempty"`

	// Products, for the progress bar.
	Done  int `json:"done"`
	Total int `json:"total"`
}

// Compared is the plan for one stretch.
type Compared struct {
	reconcile.Plan
	Next int64 `json:"more_after_batch,omitempty"`
}

// Compare works out what the next batches would do. It changes no product, and is safe to call twice.
func (a *Exports) Compare(ctx context.Context, in Stretch) (compared Compared, err error) {
	plans, next, err := eachBatch(ctx, a, in, "Comparing", false, a.Store.CompareBatch)
	for _, plan := range plans {
		compared.Add(plan)
	}
	compared.Next = next
	return compared, err
}

// PlanRecord is the plan of a run over the whole catalog, and what that taught about the export.
type PlanRecord struct {
	RunID    int64          `json:"run"`
	Plan     reconcile.Plan `json:"plan"`
	Findings store.Findings `json:"findings"`
}

// RecordPlan keeps the findings for later runs to go by. Its input puts the whole
// plan into the history. Safe to call twice.
func (a *Exports) RecordPlan(ctx context.Context, in PlanRecord) error {
	progress := store.Progress{Step: "Comparing", Done: in.Plan.Products, Total: in.Plan.Products}
	return a.step(ctx, in.RunID, progress, func(run *store.Run) error { return a.Store.SaveFindings(ctx, run, in.Findings) })
}

// eachBatch takes a few seconds' worth of batches, two at a time, so that one is
// with the rules while the other is with PostgreSQL. next is 0 after the last.
func eachBatch[T any](
	ctx context.Context, a *Exports, in Stretch, step string, toWrite bool,
	do func(context.Context, *store.Run, reconcile.Export, int64) (T, error),
) (results []T, next int64, err error) {
	const batchesPerStretch, lanes = 40, 2
	err = a.step(ctx, in.RunID, store.Progress{Step: step, Done: in.Done, Total: in.Total}, func(run *store.Run) error {
		ids, err := a.Store.Batches(ctx, run, toWrite, in.After, batchesPerStretch+1)
		if err != nil {
			return err
		}
		export, err := a.Store.Export(ctx, run) // which also shows that the batches were all there
		if err != nil {
			return err
		}
		export.Lag, export.Whole, export.Untrusted = a.Lag, in.Whole, catalog.PartsNamed(in.Untrusted)
		if len(ids) > batchesPerStretch {
			ids, next = ids[:batchesPerStretch], ids[batchesPerStretch-1]
		}

		results = make([]T, len(ids))
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(lanes)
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
