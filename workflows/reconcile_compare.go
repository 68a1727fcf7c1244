package workflows

import (
	"fmt"
	"slices"

	"go.temporal.io/sdk/workflow"

	"joorsync/activities"
	"joorsync/internal/catalog"
	"joorsync/internal/reconcile"
)

// planState is a run's plan, and how much of it is written.
type planState struct {
	Plan       reconcile.Plan    `json:"plan,omitzero"`
	Untrusted  []string          `json:"untrusted,omitempty"` // the parts in which the plan does not trust the export
	Recompared bool              `json:"recompared,omitempty"`
	Written    reconcile.Written `json:"written,omitzero"`
	AfterBatch int64             `json:"after_batch,omitempty"`
}

func (r *reconciliation) nextBatches(done, total int) activities.Batches {
	return activities.Batches{RunID: r.RunID, After: r.AfterBatch, Whole: r.isWhole(), Untrusted: r.Untrusted, Done: done, Total: total}
}

// compare adds the next products to the plan. It changes none.
func (r *reconciliation) compare(ctx workflow.Context) error {
	done, total := r.Plan.Products, r.Checked.ToCompare
	summary := fmt.Sprintf("Compare with the mirror (%d of %d done so far)", done, total)
	compared, err := runStep(ctx, summary, exports.Compare, r.nextBatches(done, total))
	if err != nil {
		return err
	}
	r.Plan.Add(compared.Plan)
	if r.AfterBatch = compared.Next; compared.Next != 0 {
		return nil
	}

	// A run for some products sees too few to judge the export, and uses the last full run's findings.
	if !r.Evidence.SomeProducts {
		untrusted := r.Plan.Trust.Untrusted(catalog.PartsNamed(r.Earlier.Untrusted)).Names()
		if !slices.Equal(untrusted, r.Untrusted) && !r.Recompared { // the plan trusted the wrong parts, so compare again
			r.Plan, r.Untrusted, r.Recompared = reconcile.Plan{}, untrusted, true
			return nil
		}
		if err := r.recordPlan(ctx); err != nil {
			return err
		}
	}
	r.Stage = applying
	if r.in.DryRun || r.Plan.Due == 0 {
		r.Stage = finished
	}
	return nil
}

func (r *reconciliation) recordPlan(ctx workflow.Context) error {
	if r.Plan.Products == 0 { // there are no findings to store
		return nil
	}
	record := activities.PlanRecord{RunID: r.RunID, Plan: r.Plan}
	record.Findings.Untrusted, record.Findings.NotCarried = r.Untrusted, r.Plan.NotCarried
	record.Findings.FromOne = !r.Pages.Place.FromZero
	return workflow.ExecuteActivity(withHeartbeat(ctx, "The plan: "+r.Plan.Total().String()), exports.RecordPlan, record).Get(ctx, nil)
}
