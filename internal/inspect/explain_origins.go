package inspect

import (
	"context"
	"slices"
	"time"

	"joorsync/internal/catalog"
	"joorsync/internal/starter"
	"joorsync/internal/store/deliveries"
	"joorsync/internal/store/mirror"
)

// Origin is the delivery, export or decision that set a part, or deleted the product.
type Origin struct {
	Kind      catalog.SourceKind `json:"kind"`
	ID        string             `json:"id"`
	ArrivedAt time.Time          `json:"arrived_at"`
	URL       string             `json:"url"`
}

// NewOrigin returns an Origin without its URL. accepted means that a person accepted a discrepancy.
func NewOrigin(id string, at time.Time, fromExport, accepted bool) *Origin {
	source := catalog.Change{Source: id, FromExport: fromExport, Accepted: accepted}.Origin()
	return &Origin{Kind: source.Kind, ID: source.ID, ArrivedAt: at}
}

func (o *Origin) String() string { return string(o.Kind) + " " + o.ID }

// Origins lists the origins of the tombstone and the parts. One delivery may appear several times.
func (e *Explanation) Origins() []*Origin {
	origins := []*Origin{e.Tombstone}
	for _, part := range e.Parts {
		origins = append(origins, part.SetBy)
	}
	return slices.DeleteFunc(origins, func(o *Origin) bool { return o == nil })
}

// linkOrigins gives each origin its page in the Temporal UI.
func (e *Explanation) linkOrigins(ctx context.Context, mirror *mirror.Store, ui UI) error {
	for _, o := range e.Origins() {
		if o.Kind == catalog.FromDelivery {
			o.URL = ui.Workflow(starter.DeliveryWorkflowID(e.Account, o.ID))
			continue
		}
		o.URL = ui.Workflow(o.ID)
		// Reconciliations can share an ID, whose page shows only the latest.
		if run, err := mirror.Runs.Find(ctx, e.Account, o.ID, o.ArrivedAt); err != nil {
			return err
		} else if run != nil {
			o.URL += "/" + run.ExecutionID + "/history"
		}
	}
	return nil
}

// findChangedBy finds the delivery that last changed each part, if a later delivery
// or an export only repeated the content. It needs the whole history.
func (e *Explanation) findChangedBy() {
	if e.Truncated {
		return
	}
	for i, part := range e.Parts {
		var last deliveries.Entry
		for _, d := range e.Deliveries {
			if slices.Contains(d.Applied, part.Part) && d.AppliedAt.After(last.AppliedAt) {
				last = d
			}
		}
		repairedSince := slices.ContainsFunc(e.Repairs, func(repair Repair) bool {
			return (repair.Part == part.Part || repair.Part == catalog.WholeProduct.Subject()) && repair.RepairedAt.After(last.AppliedAt)
		})
		if part.SetBy != nil && part.SetBy.ID != last.DeliveryID && !repairedSince {
			e.Parts[i].ChangedBy = last.DeliveryID
		}
	}
}
