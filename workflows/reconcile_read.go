package workflows

import (
	"cmp"
	"fmt"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"joorsync/activities"
	"joorsync/internal/reconcile"
)

// readState is how far a run has read.
type readState struct {
	Evidence  reconcile.Evidence `json:"evidence"`
	Pages     activities.Page    `json:"last_page,omitzero"`
	ReadUntil time.Time          `json:"read_until"`

	Asked int    `json:"asked_by_id,omitempty"`
	After string `json:"after,omitempty"` // the last product that JOOR was asked about
}

// readPage reads the next page of the whole export.
func (r *reconciliation) readPage(ctx workflow.Context) error {
	if workflow.Now(ctx).After(r.ReadUntil) {
		return r.stopReading(fmt.Errorf("the export had not ended after %d rows and %s", r.Evidence.Rows, MaxReconcileTime))
	}
	request := activities.PageRequest{RunID: r.RunID, Place: r.Pages.Place, Read: r.Evidence.Rows}
	page, err := runStep(ctx, "Read "+request.Place.DescribeNext(), exports.ReadPage, request)
	if err != nil {
		return r.stopReading(err)
	}
	r.Pages = activities.Page{Place: page.Place}
	r.Evidence.Add(page.Reading)

	switch {
	case !page.Place.Ended:
	case r.Evidence.SomeProducts, r.Evidence.Rows == 0, r.Evidence.MostlyBad():
		r.Stage = checking
	default:
		r.Stage = listing
	}
	return nil
}

// stopReading lets the run go on with the rows that it has. Those can still repair products.
func (r *reconciliation) stopReading(err error) error {
	if temporal.IsCanceledError(err) {
		return err
	}
	r.Stage, r.Failure, r.Evidence.ReadingFailed = checking, MessageOf(err), true
	return nil
}

// maxAskedOfPartial bounds the credits spent on an export that is known to be partial.
const maxAskedOfPartial = 1000

// askByID asks the export for the next products that have no row yet. A run on some
// products reads nothing else. A full run finds out whether the pages left products out.
func (r *reconciliation) askByID(ctx workflow.Context) error {
	question, err := runStep(ctx, "Find products that have no row", exports.FindLacking, activities.Search{RunID: r.RunID, After: r.After})
	if err != nil {
		return err
	}
	e := &r.Evidence
	if question.ProductIDs == nil {
		r.Stage = checking
		return nil
	}

	came, filter, err := r.ask(ctx, question)
	switch {
	case err != nil && e.SomeProducts:
		return r.stopReading(err)
	case err != nil:
		r.Stage, e.Filter = checking, reconcile.FilterRefused
		return r.goOnWithout("the export for products by ID", err)
	case filter == reconcile.FilterIgnored && e.SomeProducts: // each further request might bring everything, so read that once
		r.Stage, e.Filter, e.Reading = reading, filter, reconcile.Reading{}
		return nil
	case e.SomeProducts:
		came.Total, came.UnmetPromise = 0, ""
		e.Add(came.Reading)
	default:
		e.FoundByID += came.FoundByID
	}

	r.Asked, r.After, e.Filter = r.Asked+len(question.ProductIDs), question.Last(), filter
	if !question.More || filter != reconcile.FilterWorks || (e.TooManyFoundByID() && r.Asked >= maxAskedOfPartial) {
		r.Stage = checking
	}
	return nil
}

// ask reads the pages of one question, until all its products have come.
func (r *reconciliation) ask(ctx workflow.Context, question activities.Question) (all activities.Page, _ reconcile.Filter, _ error) {
	const maxRequests = 120 // a page for each product, and a few that are empty
	request := activities.PageRequest{
		RunID: r.RunID, Question: question, Read: r.Evidence.Rows,
		FromOne: cmp.Or(r.Pages.Place.Ended && !r.Pages.Place.FromZero, r.Evidence.SomeProducts && r.Earlier.FromOne),
	}
	came := map[string]bool{}
	for !request.Place.Ended && len(came) < len(question.ProductIDs) {
		summary := fmt.Sprintf("Ask by ID for %s: read %s", reconcile.Plural(len(question.ProductIDs), "product"), request.Place.DescribeNext())
		page, err := runStep(ctx, summary, exports.ReadPage, request)
		if err != nil {
			return all, "", err
		}
		if page.Unasked || page.Place.Requests > maxRequests {
			return all, reconcile.FilterIgnored, nil
		}
		for _, id := range page.Came {
			came[id] = true
		}
		all.Add(page.Reading)
		all.Controls += page.Controls
		all.FoundByID += page.FoundByID
		request.Place = page.Place
	}

	answer := reconcile.Answer{Asked: len(question.ProductIDs), Came: len(came), Controls: len(question.Controls), ControlsCame: all.Controls}
	if !answer.IsReliable() || (request.Place.UnmetPromise != "" && answer.Came < answer.Asked) {
		return all, reconcile.FilterBroken, nil
	}
	return all, reconcile.FilterWorks, nil
}
