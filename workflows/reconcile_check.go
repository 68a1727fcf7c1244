package workflows

import (
	"cmp"
	"fmt"
	"strings"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"joorsync/activities"
	"joorsync/internal/reconcile"
)

// checkState is whether a run's export is whole.
type checkState struct {
	Checked activities.Checked `json:"checked,omitzero"`

	NoLiveAPI bool `json:"no_live_api,omitempty"` // GET /products has failed, or nothing is left to ask it
	Relisted  bool `json:"relisted,omitempty"`    // it listed more products, so the check must run again
}

func (s *checkState) isWhole() bool { return s.Checked.Ending == reconcile.Complete }

// listProducts learns from JOOR's live API which products the export should have had.
func (r *reconciliation) listProducts(ctx workflow.Context) error {
	listing, err := runStep(ctx, "Ask GET /products which products JOOR has", exports.ListProducts, r.RunID)
	r.Stage, r.Evidence.Listed, r.NoLiveAPI = askingByID, listing.Listed, err != nil
	if r.mayHaveSecondPage() {
		r.Stage = tryingPaging
	}
	return r.goOnWithout("GET /products", err)
}

func (r *reconciliation) mayHaveSecondPage() bool {
	return r.Pages.Place.Ended && !r.Pages.Place.IsDownload() && r.Evidence.MayHaveSecondPage()
}

// tryOtherPaging looks for a second page of an export that seemed to have only one.
func (r *reconciliation) tryOtherPaging(ctx workflow.Context) error {
	request := activities.PageRequest{RunID: r.RunID, Place: r.Pages.Place}
	lines, err := runStep(ctx, "Ask for a second page in other ways", exports.FindOtherPaging, request)
	if err != nil {
		return r.stopReading(err)
	}
	r.Stage = askingByID
	if r.Evidence.SomeProducts {
		r.Stage = checking
	}
	if lines != nil {
		r.Evidence.UnmetPromise = "it has a second page, which a run reads only with " + strings.Join(lines, " and ")
	}
	return nil
}

// goOnWithout notes a failed call that the run can do without.
func (r *reconciliation) goOnWithout(what string, err error) error {
	if err == nil || temporal.IsCanceledError(err) {
		return err
	}
	r.Notes = append(r.Notes, fmt.Sprintf("Could not ask %s: %s", what, MessageOf(err)))
	return nil
}

// check decides whether the export is whole.
func (r *reconciliation) check(ctx workflow.Context) error {
	request := activities.CheckRequest{RunID: r.RunID, Evidence: r.Evidence}
	request.Evidence.RowsWithoutID = nil // the history has them already
	checked, err := runStep(ctx, "Check that the export is whole", exports.CheckExport, request)
	if err != nil {
		return err
	}
	r.Checked, r.Failure = checked, cmp.Or(r.Failure, checked.Failure)
	r.Stage, r.After = askingLiveAPI, ""
	if r.Evidence.File || r.NoLiveAPI || checked.ToCompare == 0 {
		r.Stage = comparing
	}
	return nil
}

// askLiveAPI asks about the next products that exist on only one side. The export may lag behind.
func (r *reconciliation) askLiveAPI(ctx workflow.Context) error {
	search := activities.Search{RunID: r.RunID, After: r.After, Whole: r.isWhole()}
	listing, err := runStep(ctx, "Ask GET /products about products that only one side has", exports.AskLiveAPI, search)
	r.After, r.Relisted = listing.Next, r.Relisted || listing.Listed > 0
	if listing.Next == "" {
		r.Stage, r.NoLiveAPI = comparing, true
		if r.Relisted && r.isWhole() {
			r.Stage = checking
		}
	}
	if err != nil && r.Evidence.SomeProducts && r.isWhole() && r.mayHaveSecondPage() { // a full run has tried already
		r.Stage = tryingPaging
	}
	return r.goOnWithout("GET /products", err)
}
