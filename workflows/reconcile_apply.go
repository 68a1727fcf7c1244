package workflows

import (
	"fmt"

	"go.temporal.io/sdk/workflow"
)

// apply writes the next products of the plan.
func (r *reconciliation) apply(ctx workflow.Context) error {
	done, total := r.Written.Products, r.Plan.Due
	summary := fmt.Sprintf("Write to the mirror (%d of %d done so far)", done, total)
	applied, err := runStep(ctx, summary, exports.Apply, r.nextBatches(done, total))
	if err != nil {
		return err
	}
	r.Written.Add(applied.Written)
	if r.AfterBatch = applied.Next; applied.Next == 0 {
		r.Stage = finished
	}
	return nil
}
