package inspect

import (
	"context"
	"time"

	"joorsync/internal/store/destinations"
	"joorsync/internal/store/mirror"
)

// Copy says how a product stands with one destination.
type Copy struct {
	Destination string    `json:"destination"`
	State       CopyState `json:"state"`
	TakenAt     time.Time `json:"taken_at,omitzero"` // when it last acknowledged the product, or its delete
	Since       time.Time `json:"since,omitzero"`    // when it began to wait, or was set aside
	Reason      string    `json:"reason,omitempty"`  // why it waits, if that is not just for its turn, or why it is set aside
	Answer      string    `json:"answer,omitempty"`  // the receiver's whole answer, if it is set aside
}

// CopyState is what became of a product at a destination.
type CopyState string

// The states of a copy.
const (
	CopyHeld          CopyState = "held"
	CopyWaiting       CopyState = "waiting"
	CopySetAside      CopyState = "set_aside"
	CopyDeleted       CopyState = "deleted" // neither the mirror nor the destination has it
	CopyFiltered      CopyState = "left_out_by_filter"
	CopyOtherAccounts CopyState = "left_out_by_accounts"
	CopyUnchanged     CopyState = "unchanged" // with start: now, it has had no change that the destination is sent
)

func (e *Explanation) readCopies(ctx context.Context, mirror *mirror.Store) error {
	e.Destinations = []Copy{}
	all, err := mirror.Destinations.All(ctx)
	if err != nil || len(all) == 0 {
		return err
	}
	copies, err := mirror.Destinations.Copies(ctx, e.Account, e.ProductID)
	for _, d := range all {
		e.Destinations = append(e.Destinations, e.describeCopy(d, copies[d.ID]))
	}
	return err
}

func (e *Explanation) describeCopy(d destinations.Destination, c destinations.Copy) Copy {
	out := Copy{Destination: d.Name, TakenAt: c.TakenAt}
	switch {
	case !c.SetAsideAt.IsZero():
		out.State, out.Since, out.Reason, out.Answer = CopySetAside, c.SetAsideAt, c.Reason, c.Answer
	case !c.WaitingSince.IsZero():
		out.State, out.Since, out.Reason = CopyWaiting, c.WaitingSince, whyItWaits(d, c)
	case c.Held && !c.TakenAt.IsZero():
		out.State = CopyHeld
	case !d.Covers(e.Account):
		out.State = CopyOtherAccounts
	case e.State != Live:
		out.State = CopyDeleted
	case c.Known && !c.Held && definitionOf(d).HasFilter():
		out.State = CopyFiltered
	default:
		out.State = CopyUnchanged
	}
	return out
}

func whyItWaits(d destinations.Destination, c destinations.Copy) string {
	switch {
	case d.Paused():
		return "the destination is paused"
	case d.Failing():
		return "nothing goes through: " + d.Reason
	case c.Reason != "":
		return "the last attempt failed: " + c.Reason
	}
	return ""
}
