package activities

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"go.temporal.io/sdk/activity"

	"joorsync/internal/reconcile"
	"joorsync/internal/store"
)

// Discrepancies carries out a person's decisions. Each takes two steps: one
// lists what was chosen, and the other acts on no more than that.
type Discrepancies struct {
	Store *store.Store
	JOOR  *JOOR
}

// Choice picks discrepancies: by product, by kind, by both, or all.
type Choice struct {
	Account    string         `json:"account"`
	ProductIDs []string       `json:"product_ids,omitempty"`
	Kind       reconcile.Kind `json:"kind,omitempty"`
	All        bool           `json:"all,omitempty"`
	Force      bool           `json:"force,omitempty"`   // allows an acceptance that takes from over a tenth of the catalog
	DryRun     bool           `json:"dry_run,omitempty"` // list and count, and change nothing
	By         string         `json:"by,omitempty"`      // who decides
}

// UnmarshalJSON refuses an unknown field: a misspelt one must not widen the choice.
func (in *Choice) UnmarshalJSON(data []byte) error {
	type plain Choice
	return DecodeStrictly(data, (*plain)(in), "account, product_ids (a list of strings), kind, all, force, dry_run and by")
}

// Check says what is wrong with the choice, if anything.
func (in Choice) Check() error {
	const maxName = 200
	switch {
	case in.All == (in.ProductIDs != nil || in.Kind != ""):
		return errors.New(`give "product_ids", "kind" or both, or else "all": true`)
	case in.Kind != "" && !slices.Contains(reconcile.Kinds, in.Kind):
		return fmt.Errorf("there is no kind %q: the kinds are %s", in.Kind, strings.Trim(fmt.Sprint(reconcile.Kinds), "[]"))
	case len(in.By) > maxName || strings.ContainsFunc(in.By, unicode.IsControl):
		return fmt.Errorf(`"by" must be one line of at most %d bytes`, maxName)
	}
	return CheckScope(in.Account, in.ProductIDs)
}

// Selection is the choice as the store takes it.
func (in Choice) Selection(dismissed bool) store.Selection {
	return store.Selection{Account: in.Account, ProductIDs: in.ProductIDs, Kind: in.Kind, Dismissed: dismissed}
}

// Chosen is what a choice came to.
type Chosen struct {
	Choice     Choice              `json:"choice"`
	Stakes     store.Stakes        `json:"stakes"`
	NeedsForce bool                `json:"needs_force,omitempty"`
	First      []reconcile.Example `json:"discrepancies,omitempty"` // with both values
}

// Decided counts the discrepancies that were chosen. One of the first three is set.
type Decided struct {
	Accepted  *int `json:"accepted,omitempty"`
	Dismissed *int `json:"dismissed,omitempty"`
	Reopened  *int `json:"reopened,omitempty"`

	Skipped   int                `json:"skipped"` // either side has changed since, or the product cannot be written
	Unwritten []reconcile.BadRow `json:"unwritten,omitempty"`
}

// WeighAcceptance lists the open discrepancies of a choice, and refuses one that takes too much. It only reads.
func (a *Discrepancies) WeighAcceptance(ctx context.Context, in Choice) (Chosen, error) {
	chosen, err := a.ListOpen(ctx, in)
	stakes := chosen.Stakes
	if chosen.NeedsForce = !in.Force && reconcile.NeedsForce(stakes.Losses, stakes.LiveProducts); err != nil || !chosen.NeedsForce || in.DryRun {
		return chosen, err
	}
	loss := "delete, empty or roll back"
	if stakes.Deletes == stakes.Losses {
		loss = "delete"
	}
	return chosen, Final(fmt.Errorf(`this would %s %d of %d products, more than a tenth of the catalog: `+
		`check that the export is right, and then add "force": true`, loss, stakes.Losses, stakes.LiveProducts))
}

// ListOpen lists the open discrepancies of a choice. It only reads.
func (a *Discrepancies) ListOpen(ctx context.Context, in Choice) (Chosen, error) {
	return a.list(ctx, in, false)
}

// ListDismissed lists the dismissed discrepancies of a choice. It only reads.
func (a *Discrepancies) ListDismissed(ctx context.Context, in Choice) (Chosen, error) {
	return a.list(ctx, in, true)
}

func (a *Discrepancies) list(ctx context.Context, in Choice, dismissed bool) (Chosen, error) {
	const shown = 100
	defer keepAlive(ctx)()
	var (
		chosen = Chosen{Choice: in}
		first  []store.Discrepancy
	)
	_, err := a.JOOR.knownAccount(ctx, in.Account) // a misspelt one would seem to have no discrepancies
	if err == nil {
		chosen.Stakes, err = a.Store.Stakes(ctx, in.Selection(dismissed))
	}
	if err == nil {
		first, err = a.Store.Discrepancies(ctx, in.Selection(dismissed), shown)
	}
	for _, d := range first {
		chosen.First = append(chosen.First, reconcile.NewExample(string(d.Kind), d.ProductID, d.Part, d.Ours, d.Theirs))
	}
	return chosen, Classify(err)
}

// TakeJOORsSide accepts the discrepancies that were listed. Like Dismiss and
// Reopen, a second call does what is left, and counts the work of both.
func (a *Discrepancies) TakeJOORsSide(ctx context.Context, in Chosen) (decided Decided, err error) {
	decided.Accepted, err = a.decide(ctx, in, store.Accepted, &decided)
	return decided, err
}

// Dismiss keeps our side of the discrepancies that were listed.
func (a *Discrepancies) Dismiss(ctx context.Context, in Chosen) (decided Decided, err error) {
	decided.Dismissed, err = a.decide(ctx, in, store.Dismissed, &decided)
	return decided, err
}

// Reopen undoes the dismissals that were listed.
func (a *Discrepancies) Reopen(ctx context.Context, in Chosen) (decided Decided, err error) {
	decided.Reopened, err = a.decide(ctx, in, store.Reopened, &decided)
	return decided, err
}

func (a *Discrepancies) decide(ctx context.Context, in Chosen, verb store.Verb, decided *Decided) (count *int, err error) {
	defer keepAlive(ctx)()
	done, err := a.Store.Decide(ctx, store.Decision{
		Selection: in.Choice.Selection(verb == store.Reopened), Verb: verb, OpenAt: in.Stakes.At, DryRun: in.Choice.DryRun,
		By: cmp.Or(in.Choice.By, "someone in Temporal"), WorkflowID: activity.GetInfo(ctx).WorkflowExecution.ID,
	})
	decided.Skipped, decided.Unwritten = max(0, in.Stakes.Discrepancies-done.Count), done.Unwritten
	return &done.Count, Classify(err)
}
