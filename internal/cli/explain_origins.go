package cli

import (
	"context"
	"slices"
	"time"

	"joorsync/internal/catalog"
	"joorsync/internal/store"
	"joorsync/workflows"
)

// origin is the delivery, export or decision that set a part, or deleted the product.
type origin struct {
	Kind      string    `json:"kind"`
	ID        string    `json:"id"`
	ArrivedAt time.Time `json:"arrived_at"`
	URL       string    `json:"url"`
}

// The kinds of origin.
const (
	fromADelivery = "delivery"
	fromAnExport  = "export"
	fromADecision = "decision" // a person accepted a discrepancy
)

func newOrigin(source string, at time.Time, fromExport, accepted bool) *origin {
	if accepted {
		return &origin{Kind: fromADecision, ID: source, ArrivedAt: at}
	}
	if fromExport {
		return &origin{Kind: fromAnExport, ID: source, ArrivedAt: at}
	}
	return &origin{Kind: fromADelivery, ID: source, ArrivedAt: at}
}

// origins lists what made the product as it is. One delivery may come several times.
func (r *productReport) origins() []*origin {
	origins := []*origin{r.Tombstone}
	for _, part := range r.Parts {
		origins = append(origins, part.SetBy)
	}
	return slices.DeleteFunc(origins, func(o *origin) bool { return o == nil })
}

// link gives each origin its page in the Temporal UI.
func (r *productReport) link(ctx context.Context, e *env, mirror *store.Store) error {
	for _, o := range r.origins() {
		if o.Kind == fromADelivery {
			o.URL = e.workflowURL(workflows.DeliveryWorkflowID(r.Account, o.ID))
			continue
		}
		// Reconciliations can share an ID, whose page shows only the latest.
		run, err := mirror.RunThatBegan(ctx, r.Account, o.ID, o.ArrivedAt)
		if err != nil {
			return err
		}
		if o.URL = e.workflowURL(o.ID); run != nil {
			o.URL += "/" + run.ExecutionID + "/history"
		}
	}
	return nil
}

func (o *origin) String() string { return o.Kind + " " + o.ID }

// creditChanges finds the delivery that brought a part's content, where a later
// one or an export has only repeated it. That takes the whole history.
func (r *productReport) creditChanges() {
	if r.Truncated {
		return
	}
	for i, part := range r.Parts {
		var last store.LedgerEntry
		for _, d := range r.Deliveries {
			if slices.Contains(d.Applied, part.Part) && d.AppliedAt.After(last.AppliedAt) {
				last = d
			}
		}
		repairedSince := slices.ContainsFunc(r.Repairs, func(repair store.Repair) bool {
			return (repair.Part == part.Part || repair.Part == catalog.Whole.Subject()) && repair.RepairedAt.After(last.AppliedAt)
		})
		if part.SetBy != nil && part.SetBy.ID != last.DeliveryID && !repairedSince {
			r.Parts[i].ChangedBy = last.DeliveryID
		}
	}
}
