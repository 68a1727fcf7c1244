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
	"joorsync/internal/store/discrepancies"
	"joorsync/internal/store/mirror"
)

// Discrepancies carries out a person's decisions. Each has two steps: the
// first lists the chosen discrepancies, and the second acts only on those.
type Discrepancies struct {
	Mirror *mirror.Store
	JOOR   *JOOR
}

// Choice picks discrepancies: by product, by kind, by both, or all.
type Choice struct {
	Account    string         `json:"account"`
	ProductIDs []string       `json:"product_ids,omitempty"`
	Kind       reconcile.Kind `json:"kind,omitempty"`
	All        bool           `json:"all,omitempty"`
	Force      bool           `json:"force,omitempty"`   // allows an acceptance to delete or replace content in over a tenth of the catalog
	DryRun     bool           `json:"dry_run,omitempty"` // list and count, and change nothing
	By         string         `json:"by,omitempty"`      // who decides
}

// UnmarshalJSON refuses an unknown field: a misspelt one must not widen the choice.
func (in *Choice) UnmarshalJSON(data []byte) error {
	type plain Choice
	return DecodeStrictly(data, (*plain)(in), "account, product_ids (a list of strings), kind, all, force, dry_run and by")
}

// Check validates the choice.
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
func (in Choice) Selection(dismissed bool) discrepancies.Selection {
	return discrepancies.Selection{Account: in.Account, ProductIDs: in.ProductIDs, Kind: in.Kind, Dismissed: dismissed}
}

// Chosen is the discrepancies that a Choice has picked.
type Chosen struct {
	Choice     Choice               `json:"choice"`
	Impact     discrepancies.Impact `json:"stakes"`
	NeedsForce bool                 `json:"needs_force,omitempty"`
	First      []reconcile.Example  `json:"discrepancies,omitempty"` // with both values
}

// Decided counts the discrepancies that were chosen. One of the first three is set.
type Decided struct {
	Accepted  *int `json:"accepted,omitempty"`
	Dismissed *int `json:"dismissed,omitempty"`
	Reopened  *int `json:"reopened,omitempty"`

	Skipped   int                `json:"skipped"` // either side has changed since, or the product cannot be written
	Unwritten []reconcile.BadRow `json:"unwritten,omitempty"`
}

// WeighAcceptance is ListOpen, but refuses a choice that needs force and lacks
// it. Stored histories depend on its name and on TakeJOORsSide's.
func (a *Discrepancies) WeighAcceptance(ctx context.Context, in Choice) (Chosen, error) {
	chosen, err := a.ListOpen(ctx, in)
	impact := chosen.Impact
	chosen.NeedsForce = !in.Force && reconcile.NeedsForce(impact.Losses, impact.LiveProducts)
	if err != nil || !chosen.NeedsForce || in.DryRun {
		return chosen, err
	}
	loss := "delete, empty or roll back"
	if impact.Deletes == impact.Losses {
		loss = "delete"
	}
	return chosen, Final(fmt.Errorf(`this would %s %d of %d products, more than a tenth of the catalog: `+
		`check that the export is right, and then add "force": true`, loss, impact.Losses, impact.LiveProducts))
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
	if _, err := a.JOOR.knownAccount(ctx, in.Account); err != nil { // a misspelt one would seem to have no discrepancies
		return Chosen{}, Classify(err)
	}
	impact, err := a.Mirror.Discrepancies.Impact(ctx, in.Selection(dismissed))
	if err != nil {
		return Chosen{}, Classify(err)
	}
	chosen := Chosen{Choice: in, Impact: impact}
	first, err := a.Mirror.Discrepancies.List(ctx, in.Selection(dismissed), shown)
	for _, d := range first {
		chosen.First = append(chosen.First, reconcile.NewExample(string(d.Kind), d.ProductID, d.Part, d.Ours, d.Theirs))
	}
	return chosen, Classify(err)
}

// TakeJOORsSide accepts the discrepancies that were listed. Like Dismiss and
// Reopen, it is safe to call twice: the count covers both calls.
func (a *Discrepancies) TakeJOORsSide(ctx context.Context, in Chosen) (decided Decided, err error) {
	decided.Accepted, err = a.decide(ctx, in, discrepancies.Accepted, &decided)
	return decided, err
}

// Dismiss keeps our side of the discrepancies that were listed.
func (a *Discrepancies) Dismiss(ctx context.Context, in Chosen) (decided Decided, err error) {
	decided.Dismissed, err = a.decide(ctx, in, discrepancies.Dismissed, &decided)
	return decided, err
}

// Reopen undoes the dismissals that were listed.
func (a *Discrepancies) Reopen(ctx context.Context, in Chosen) (decided Decided, err error) {
	decided.Reopened, err = a.decide(ctx, in, discrepancies.Reopened, &decided)
	return decided, err
}

func (a *Discrepancies) decide(ctx context.Context, in Chosen, verb discrepancies.Verb, decided *Decided) (count *int, err error) {
	defer keepAlive(ctx)()
	n, unwritten, err := a.Mirror.Discrepancies.Decide(ctx, discrepancies.Decision{
		Selection: in.Choice.Selection(verb == discrepancies.Reopened), Verb: verb, ListedAt: in.Impact.At, DryRun: in.Choice.DryRun,
		By: cmp.Or(in.Choice.By, "someone in Temporal"), WorkflowID: activity.GetInfo(ctx).WorkflowExecution.ID,
	})
	decided.Skipped, decided.Unwritten = max(0, in.Impact.Discrepancies-n), unwritten
	return &n, Classify(err)
}
