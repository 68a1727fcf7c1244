package activities

import (
	"context"

	"joorsync/internal/reconcile"
)

// Applied is what was written of some batches.
type Applied struct {
	reconcile.Written
	Next int64 `json:"more_after_batch,omitempty"`
}

// Apply writes the next batches of the plan. Safe to call twice: the result covers both calls.
func (a *Exports) Apply(ctx context.Context, in Batches) (applied Applied, err error) {
	applied.Next, err = eachBatch(ctx, a, in, "Writing", true, a.Mirror.Exports.Apply, applied.Add)
	return applied, err
}
