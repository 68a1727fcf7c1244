package catalog

import (
	"fmt"
	"time"
)

// Outcome is the one-word result of a delivery.
type Outcome string

// The outcomes, as joor.deliveries shows them.
const (
	OutcomeApplied   Outcome = "applied"   // readers see a difference
	OutcomeUnchanged Outcome = "unchanged" // the mirror already said the same
	OutcomeDiscarded Outcome = "discarded" // the mirror holds something newer
	OutcomeIgnored   Outcome = "ignored"   // not about a product
	OutcomeFailed    Outcome = "failed"    // the body cannot be applied

	OutcomeDropped Outcome = "dropped" // another event has the same delivery ID, and keeps the row in joor.deliveries
)

// Result tells an operator what one change did.
type Result struct {
	Outcome         Outcome   `json:"outcome"`
	Event           string    `json:"event,omitempty"`
	ProductID       string    `json:"product_id,omitempty"`
	Applied         []string  `json:"applied,omitempty"` // the parts that changed
	Discarded       []Discard `json:"discarded,omitempty"`
	UnknownSections []string  `json:"unknown_sections,omitempty"`
	Warnings        []string  `json:"warnings,omitempty"` // what was altered or left out
	Reason          string    `json:"reason,omitempty"`
	Unchecked       bool      `json:"unchecked,omitempty"` // see Delivery.Unchecked

	// For a repeat, the fields above are those recorded for the first copy.
	Repeat     bool      `json:"repeat,omitempty"`
	RecordedAt time.Time `json:"recorded_at,omitzero"`
}

// Repeated is the result for a repeat of a delivery whose result was r.
func (r Result) Repeated(recordedAt time.Time) Result {
	r.Repeat, r.RecordedAt = true, recordedAt.UTC()
	return r
}

// Discard names a part of a change that lost to what the mirror holds.
type Discard struct {
	Part   string `json:"part"`
	Reason string `json:"reason"`
}

// Failure is the result of an event that cannot be applied.
func Failure(e Event, cause error) Result {
	return Result{Outcome: OutcomeFailed, Event: e.Name, ProductID: e.ProductID, Reason: cause.Error()}
}

// Ignore is the result of an event of the kind Ignored.
func Ignore(e Event) Result {
	return Result{Outcome: OutcomeIgnored, Event: e.Name, ProductID: e.ProductID, Reason: "an event of unknown type that carries no product"}
}

// Drop is the result of an event that comes under the delivery ID of another.
func Drop(e Event) Result {
	return Result{Outcome: OutcomeDropped, Event: e.Name, ProductID: e.ProductID, Reason: "another event has come under this delivery ID"}
}

// explain fills in the outcome of c, which turned before into after.
func (r *Result) explain(c Change, before, after *Product) {
	changed := after.Diff(before)
	switch {
	case before.Live() && !after.Live():
		r.Outcome, r.Reason = OutcomeApplied, "the product is deleted"
	case !before.Live() && after.Live():
		r.Outcome = OutcomeApplied
		for part := range c.Named.All() {
			if after.Parts[part].Hash == c.Content[part].Hash {
				r.Applied = append(r.Applied, part.String())
			}
		}
	case changed != 0:
		r.Outcome, r.Applied = OutcomeApplied, changed.Names()
	case c.Kind == Deleted && after.Live():
		r.Outcome, r.Reason = OutcomeDiscarded, "the product came back after this delete arrived"
	case c.Kind == Deleted:
		r.Outcome, r.Reason = OutcomeUnchanged, "the product was not in the mirror; the delete is remembered"
	case !after.Live():
		r.Outcome = OutcomeDiscarded
		r.Reason = fmt.Sprintf("older than the delete that arrived at %s as %s", stamp(after.DeletedAt), after.DeletedBy)
	case len(r.Discarded) > 0:
		r.Outcome = OutcomeDiscarded
	default:
		r.Outcome, r.Reason = OutcomeUnchanged, "the mirror already holds this content"
	}
}
