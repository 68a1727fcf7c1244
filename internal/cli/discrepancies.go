package cli

import (
	"context"
	"errors"
	"time"

	"joorsync/activities"
	"joorsync/internal/reconcile"
	"joorsync/internal/store/discrepancies"
	"joorsync/internal/store/mirror"
)

type discrepanciesCmd struct {
	List    listDiscrepanciesCmd `cmd:"" default:"withargs" help:"Show the open discrepancies, with both values."`
	Accept  acceptCmd            `cmd:"" help:"Take JOOR's side, except where the mirror has changed since."`
	Dismiss dismissCmd           `cmd:"" help:"Keep our side. A discrepancy comes back only if its values change."`
	Reopen  reopenCmd            `cmd:"" help:"Undo a dismissal."`
}

// discrepancyFlags picks discrepancies in the same way for each subcommand.
type discrepancyFlags struct {
	accountFlag
	Product []string        `sep:"none" placeholder:"ID" help:"Those of this product. Repeat it, or separate IDs with commas."`
	Kind    *reconcile.Kind `placeholder:"KIND" help:"Those of this kind: missing, deleted, emptied, missing_key, older, tie or untrusted."`
	All     bool            `help:"All of the account's."`
	JSON    bool            `help:"Print JSON."`
}

func (f discrepancyFlags) choice() activities.Choice {
	return activities.Choice{Account: f.Account, ProductIDs: splitIDs(f.Product), Kind: valueOf(f.Kind), All: f.All}
}

func (f discrepancyFlags) check() error {
	switch {
	case f.All == (f.Product != nil || f.Kind != nil):
		return errors.New("give --product, --kind or both, or else --all")
	case f.Kind != nil && *f.Kind == "":
		return errors.New("--kind is empty")
	}
	return f.choice().Check()
}

func openOrDismissed(dismissed bool) string {
	if dismissed {
		return "dismissed"
	}
	return "open"
}

type listDiscrepanciesCmd struct {
	discrepancyFlags
	Dismissed bool `help:"Show the dismissed ones instead."`
	Limit     int  `default:"1000" help:"Show at most so many."`
}

func (c listDiscrepanciesCmd) Validate() error {
	if c.Limit < 1 {
		return errors.New("--limit must be 1 or more")
	}
	c.All = c.All || (c.Product == nil && c.Kind == nil)
	return c.check()
}

func (c listDiscrepanciesCmd) Run(ctx context.Context, e *env, mirror *mirror.Store) error {
	if _, err := e.account(ctx, c.Account); err != nil { // a misspelt one would seem to have no discrepancies
		return err
	}
	found, err := mirror.Discrepancies.List(ctx, c.choice().Selection(c.Dismissed), c.Limit)
	if err != nil {
		return err
	}
	if len(found) == c.Limit {
		defer notef("These are the first %d. Raise --limit to see any others.\n", c.Limit)
	}
	switch {
	case c.JSON:
		return printJSON(found)
	case len(found) == 0:
		printf("No %s discrepancies.\n", openOrDismissed(c.Dismissed))
		return nil
	}
	rows := table{{"PRODUCT", "KIND", "PART", "OPENED", "OURS", "THEIRS"}}
	if c.Dismissed {
		rows[0][3] = "DISMISSED"
	}
	for _, d := range found {
		when := d.OpenedAt.UTC().Format(time.RFC3339)
		if c.Dismissed {
			when = dismissal(d)
		}
		ours, theirs := reconcile.Excerpts(string(d.Ours), string(d.Theirs), valueWidth)
		rows.add(d.ProductID, string(d.Kind), d.Part, when, ours, theirs)
	}
	printTable(rows)
	return nil
}

// dismissal says when a discrepancy was dismissed, and by whom if that is known.
func dismissal(d discrepancies.Row) string {
	when := d.DismissedAt.UTC().Format(time.RFC3339)
	if d.DismissedBy == "" {
		return when
	}
	return when + " by " + d.DismissedBy
}
