package activities

import (
	"context"
	"errors"
	"slices"

	"go.temporal.io/sdk/activity"

	"joorsync/internal/joor"
	"joorsync/internal/reconcile"
)

// Question is the products that one request asks JOOR for by ID.
type Question struct {
	ProductIDs []string `json:"product_ids,omitempty"`
	Controls   []string `json:"controls,omitempty"` // see reconcile.Answer
	More       bool     `json:"more,omitempty"`     // another question follows
}

const (
	controlsPerQuestion = 5
	productsPerQuestion = joor.MaxIDs - controlsPerQuestion
)

// withControls puts the controls last, so that they are missing if JOOR uses only the first IDs.
func (q Question) withControls() []string { return slices.Concat(q.ProductIDs, q.Controls) }

// Last is the product after which the next question begins.
func (q Question) Last() string { return q.ProductIDs[len(q.ProductIDs)-1] }

// question makes a Question of as many IDs as fit, and sets More if any are left. ids must not be empty.
func (a *Exports) question(ctx context.Context, run *reconcile.Run, ids []string) (q Question, err error) {
	q.ProductIDs, q.More = ids[:min(len(ids), productsPerQuestion)], len(ids) > productsPerQuestion
	q.Controls, err = a.Mirror.Exports.Controls(ctx, run, q.ProductIDs, controlsPerQuestion)
	return q, err
}

// Search is a cursor in a run's products, which are ordered by ID.
type Search struct {
	RunID int64  `json:"run"`
	After string `json:"after,omitempty"`
	Whole bool   `json:"export_is_whole,omitempty"`
}

var checking = reconcile.Progress{Step: "Checking"}

// FindLacking names the next products that the run wants and has no row for. It only reads.
func (a *Exports) FindLacking(ctx context.Context, in Search) (Question, error) {
	return step(ctx, a, in.RunID, checking, func(run *reconcile.Run) (Question, error) {
		ids, err := a.Mirror.Exports.Lacking(ctx, run, in.After, productsPerQuestion+1)
		if err != nil || len(ids) == 0 {
			return Question{}, err
		}
		return a.question(ctx, run, ids)
	})
}

// Listing is what JOOR's live API said.
type Listing struct {
	Listed   int    `json:"listed"`
	Unlisted int    `json:"not_listed,omitempty"`
	Next     string `json:"more_after,omitempty"` // empty if nothing is left to ask
}

// ListProducts notes every product that GET /products lists. Safe to call twice.
func (a *Exports) ListProducts(ctx context.Context, runID int64) (Listing, error) {
	return step(ctx, a, runID, checking, func(run *reconcile.Run) (Listing, error) {
		listed, err := a.listProducts(ctx, run, nil)
		if err != nil {
			return Listing{}, err
		}
		return Listing{Listed: len(listed)}, a.Mirror.Exports.SaveListing(ctx, run, listed, true)
	})
}

// FindOtherPaging asks for an export's second page in the other usual ways. If
// one gives more products, it returns the settings that select it. It only reads.
func (a *Exports) FindOtherPaging(ctx context.Context, in PageRequest) ([]string, error) {
	return step(ctx, a, in.RunID, checking, func(run *reconcile.Run) ([]string, error) {
		client, err := a.JOOR.Client(run.Account)
		if err != nil {
			return nil, err
		}
		return client.FindOtherPaging(ctx, in.Place)
	})
}

// AskLiveAPI asks GET /products about the next products that exist on only one
// side, and notes the answer. Safe to call twice.
func (a *Exports) AskLiveAPI(ctx context.Context, in Search) (Listing, error) {
	return step(ctx, a, in.RunID, checking, func(run *reconcile.Run) (listing Listing, _ error) {
		ids, err := a.Mirror.Exports.OnOneSide(ctx, run, in.Whole, in.After, productsPerQuestion+1)
		if err != nil || len(ids) == 0 {
			return listing, err
		}
		q, err := a.question(ctx, run, ids)
		if err != nil {
			return listing, err
		}
		reply, err := a.listProducts(ctx, run, q.withControls())
		if err != nil {
			return listing, err
		}
		listed, unlisted := splitBy(setOf(reply), q.ProductIDs)
		controls, _ := splitBy(setOf(reply), q.Controls)
		answer := reconcile.Answer{Asked: len(q.ProductIDs), Came: len(listed), Controls: len(q.Controls), ControlsCame: len(controls)}
		if !answer.IsReliable() || reconcile.MayBeCutOff(len(reply)) { // JOOR may have ignored the filter
			unlisted = nil
		}
		listing = Listing{Listed: len(listed), Unlisted: len(unlisted)}
		if q.More {
			listing.Next = q.Last()
		}
		return listing, errors.Join(a.Mirror.Exports.SaveListing(ctx, run, listed, true), a.Mirror.Exports.SaveListing(ctx, run, unlisted, false))
	})
}

// listProducts calls GET /products. A lack of credits is always retried, but
// an outage only briefly, since a run can do without the answer.
func (a *Exports) listProducts(ctx context.Context, run *reconcile.Run, productIDs []string) ([]string, error) {
	const tries = 6 // about half a minute
	client, err := a.JOOR.Client(run.Account)
	if err != nil {
		return nil, err
	}
	listed, err := client.ListProducts(ctx, productIDs)
	if failure, ok := errors.AsType[*joor.Error](err); ok && failure.Kind != joor.Throttled && activity.GetInfo(ctx).Attempt >= tries {
		err = Final(err)
	}
	return listed, err
}

func splitBy(set map[string]bool, ids []string) (inside, outside []string) {
	for _, id := range ids {
		if set[id] {
			inside = append(inside, id)
		} else {
			outside = append(outside, id)
		}
	}
	return inside, outside
}

// CheckRequest has what the workflow has seen of an export.
type CheckRequest struct {
	RunID    int64              `json:"run"`
	Evidence reconcile.Evidence `json:"evidence"`
}

// Checked is whether an export is whole.
type Checked struct {
	reconcile.Check
	Counts    reconcile.Counts `json:"counts"`
	ToCompare int              `json:"to_compare"` // products with a row, plus those that a whole export lacks
}

// CheckExport counts the staged rows and decides whether they are the whole export. Safe to call twice.
func (a *Exports) CheckExport(ctx context.Context, in CheckRequest) (Checked, error) {
	return step(ctx, a, in.RunID, checking, func(run *reconcile.Run) (checked Checked, err error) {
		if in.Evidence.Counts, err = a.Mirror.Exports.Count(ctx, run); err != nil {
			return checked, err
		}
		checked = Checked{Check: in.Evidence.Check(), Counts: in.Evidence.Counts}
		checked.ToCompare, err = a.Mirror.Exports.StageAbsent(ctx, run, checked.Ending == reconcile.Complete)
		return checked, err
	})
}
