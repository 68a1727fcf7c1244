package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"joorsync/activities"
	"joorsync/internal/catalog"
	"joorsync/internal/store"
	"joorsync/workflows"
)

type discrepanciesCmd struct {
	List    listDiscrepanciesCmd `cmd:"" default:"withargs" help:"Show the open discrepancies, with both values."`
	Accept  acceptCmd            `cmd:"" help:"Take JOOR's side, except where the mirror has changed since."`
	Dismiss dismissCmd           `cmd:"" help:"Keep our side. A discrepancy comes back only if its values change."`
}

// discrepancyFlags picks discrepancies in the same way for each subcommand.
type discrepancyFlags struct {
	Account string               `default:"default" placeholder:"NAME" help:"The account, if not default."`
	Product []string             `sep:"none" placeholder:"ID" help:"Those of this product. Repeat it, or separate IDs with commas."`
	Kind    *catalog.DisputeKind `placeholder:"KIND" help:"Those of this kind: missing, deleted, emptied, missing_key, older or tie."`
	All     bool                 `help:"All of the account's."`
	JSON    bool                 `help:"Print JSON."`
}

func (f discrepancyFlags) choice() activities.AcceptInput {
	in := activities.AcceptInput{Account: f.Account, ProductIDs: splitIDs(f.Product), All: f.All}
	if f.Kind != nil {
		in.Kind = *f.Kind
	}
	return in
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

// mirror refuses a misspelt account, which would seem to have no discrepancies.
func (f discrepancyFlags) mirror(ctx context.Context, e *env) (*store.Store, error) {
	mirror, err := e.mirror(ctx)
	if err == nil {
		_, err = e.account(ctx, mirror, f.Account)
	}
	return mirror, err
}

type listDiscrepanciesCmd struct {
	discrepancyFlags
	Limit int `default:"1000" help:"Show at most so many."`
}

func (c listDiscrepanciesCmd) Validate() error {
	if c.Limit < 1 {
		return errors.New("--limit must be 1 or more")
	}
	c.All = c.All || (c.Product == nil && c.Kind == nil)
	return c.check()
}

func (c listDiscrepanciesCmd) Run(ctx context.Context, e *env) error {
	mirror, err := c.mirror(ctx, e)
	if err != nil {
		return err
	}
	open, err := mirror.Discrepancies(ctx, c.choice().Selection(), c.Limit)
	if err != nil {
		return err
	}
	if len(open) == c.Limit {
		defer e.notef("These are the first %d. Raise --limit to see any others.\n", c.Limit)
	}
	switch {
	case c.JSON:
		return e.printJSON(open)
	case len(open) == 0:
		e.printf("No open discrepancies.\n")
		return nil
	}
	rows := [][]string{{"PRODUCT", "KIND", "PART", "OPENED", "OURS", "THEIRS"}}
	for _, d := range open {
		ours, theirs := whereTheyDiffer(d.Ours, d.Theirs)
		rows = append(rows, []string{d.ProductID, string(d.Kind), d.Part, d.OpenedAt.UTC().Format(time.RFC3339), ours, theirs})
	}
	e.printTable(rows)
	return nil
}

// whereTheyDiffer cuts two JSON values down to the stretch where they part.
func whereTheyDiffer(ours, theirs []byte) (string, string) {
	const width, lead = 40, 20
	a, b := []rune(string(ours)), []rune(string(theirs))
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	cut := func(value []rune) string {
		if string(value) == "null" {
			return "-"
		}
		if same > lead {
			value = append([]rune("…"), value[same-lead:]...)
		}
		if len(value) > width {
			return string(value[:width-1]) + "…"
		}
		return string(value)
	}
	return cut(a), cut(b)
}

const noMatch = "No open discrepancy matches.\n"

type acceptCmd struct {
	discrepancyFlags
	Force bool `help:"Allow deleting more than a tenth of the catalog."`
}

func (c acceptCmd) Validate() error { return c.check() }

func (c acceptCmd) Run(ctx context.Context, e *env) error {
	if _, err := c.mirror(ctx, e); err != nil {
		return err
	}
	temporal, _, err := e.temporal(ctx)
	if err != nil {
		return err
	}
	in := c.choice()
	in.Force = c.Force
	run, err := workflows.StartAccept(ctx, temporal, in)
	if err != nil {
		return fmt.Errorf("start AcceptDiscrepancies: %w", err)
	}
	e.notef("Started %s\n", e.workflowURL(run.GetID()))
	var result activities.AcceptResult
	if err := e.await(ctx, run, &result, func() string { return "Still waiting. This needs a running worker." }); err != nil {
		return errors.New(workflows.MessageOf(err))
	}
	if c.JSON {
		return e.printJSON(result)
	}
	if result == (activities.AcceptResult{}) {
		e.printf(noMatch)
		return nil
	}
	e.printf("Accepted %d.\n", result.Accepted)
	if result.Skipped > 0 {
		e.printf("Skipped %d where the mirror has changed since. Run joorsync reconcile to judge those again.\n", result.Skipped)
	}
	return nil
}

type dismissCmd struct{ discrepancyFlags }

func (c dismissCmd) Validate() error { return c.check() }

func (c dismissCmd) Run(ctx context.Context, e *env) error {
	mirror, err := c.mirror(ctx, e)
	if err != nil {
		return err
	}
	dismissed, err := mirror.Dismiss(ctx, c.choice().Selection())
	if err != nil {
		return err
	}
	if c.JSON {
		return e.printJSON(map[string]int{"dismissed": dismissed})
	}
	if dismissed == 0 {
		e.printf(noMatch)
		return nil
	}
	e.printf("Dismissed %d.\n", dismissed)
	return nil
}
