package activities

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.temporal.io/sdk/activity"

	"joorsync/internal/catalog"
	"joorsync/internal/store"
)

// Discrepancies carries out a person's decision to take JOOR's side.
type Discrepancies struct{ Store *store.Store }

// AcceptInput picks open discrepancies: by product, by kind, by both, or all.
type AcceptInput struct {
	Account    string              `json:"account"`
	ProductIDs []string            `json:"product_ids,omitempty"`
	Kind       catalog.DisputeKind `json:"kind,omitempty"`
	All        bool                `json:"all,omitempty"`
	Force      bool                `json:"force,omitempty"` // allows deleting more than a tenth of the catalog
}

// UnmarshalJSON refuses an unknown field: a misspelt one must not widen the choice.
func (in *AcceptInput) UnmarshalJSON(data []byte) error {
	type plain AcceptInput
	return DecodeStrictly(data, (*plain)(in), "account, product_ids (a list of strings), kind, all and force")
}

// Check says what is wrong with the input, if anything.
func (in AcceptInput) Check() error {
	if in.All == (in.ProductIDs != nil || in.Kind != "") {
		return errors.New("choose discrepancies by product or kind, or else all of them")
	}
	if in.Kind != "" && !slices.Contains(catalog.DisputeKinds, string(in.Kind)) {
		return fmt.Errorf("there is no kind %q: the kinds are %s", in.Kind, strings.Join(catalog.DisputeKinds, ", "))
	}
	return checkScope(in.Account, in.ProductIDs)
}

// Selection is the choice as the store takes it.
func (in AcceptInput) Selection() store.Selection {
	return store.Selection{Account: in.Account, ProductIDs: in.ProductIDs, Kind: in.Kind}
}

// Acceptance is a choice whose stakes were found to be allowed.
type Acceptance struct {
	Choice AcceptInput  `json:"choice"`
	Stakes store.Stakes `json:"stakes"`
}

// AcceptResult counts the discrepancies that were chosen.
type AcceptResult struct {
	Accepted int `json:"accepted"`
	Skipped  int `json:"skipped"` // the mirror has changed since they were recorded
}

// WeighAcceptance refuses a choice that would delete too much. It only reads.
func (a *Discrepancies) WeighAcceptance(ctx context.Context, in AcceptInput) (Acceptance, error) {
	defer keepAlive(ctx)()
	stakes, err := a.Store.Stakes(ctx, in.Selection())
	if err == nil && !in.Force && stakes.Deletes*10 > stakes.LiveProducts {
		err = Final(fmt.Errorf("this would delete %d of %d products, more than a tenth of the catalog: "+
			"check that the export is whole, and then add --force", stakes.Deletes, stakes.LiveProducts))
	}
	return Acceptance{Choice: in, Stakes: stakes}, Classify(err)
}

// TakeJOORsSide accepts the discrepancies that were weighed, and none opened
// since. A second call does what is left, and counts the work of both.
func (a *Discrepancies) TakeJOORsSide(ctx context.Context, in Acceptance) (AcceptResult, error) {
	defer keepAlive(ctx)()
	accepted, err := a.Store.Accept(ctx, in.Choice.Selection(), in.Stakes.At, activity.GetInfo(ctx).WorkflowExecution.ID)
	return AcceptResult{Accepted: accepted, Skipped: max(0, in.Stakes.Discrepancies-accepted)}, Classify(err)
}
