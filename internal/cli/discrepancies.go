package cli

import (
	"context"
	"errors"
	"fmt"
	"os/user"
	"strings"
	"time"

	"joorsync/activities"
	"joorsync/internal/reconcile"
	"joorsync/internal/store"
	"joorsync/workflows"
)

type discrepanciesCmd struct {
	List    listDiscrepanciesCmd `cmd:"" default:"withargs" help:"Show the open discrepancies, with both values."`
	Accept  acceptCmd            `cmd:"" help:"Take JOOR's side, except where the mirror has changed since."`
	Dismiss dismissCmd           `cmd:"" help:"Keep our side. A discrepancy comes back only if its values change."`
	Reopen  reopenCmd            `cmd:"" help:"Undo a dismissal."`
}

// discrepancyFlags picks discrepancies in the same way for each subcommand.
type discrepancyFlags struct {
	Account string          `default:"default" placeholder:"NAME" help:"The account, if not default."`
	Product []string        `sep:"none" placeholder:"ID" help:"Those of this product. Repeat it, or separate IDs with commas."`
	Kind    *reconcile.Kind `placeholder:"KIND" help:"Those of this kind: missing, deleted, emptied, missing_key, older, tie or untrusted."`
	All     bool            `help:"All of the account's."`
	JSON    bool            `help:"Print JSON."`
}

func (f discrepancyFlags) choice() activities.Choice {
	in := activities.Choice{Account: f.Account, ProductIDs: splitIDs(f.Product), All: f.All}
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

func (c listDiscrepanciesCmd) Run(ctx context.Context, e *env) error {
	mirror, err := c.mirror(ctx, e)
	if err != nil {
		return err
	}
	found, err := mirror.Discrepancies(ctx, c.choice().Selection(c.Dismissed), c.Limit)
	if err != nil {
		return err
	}
	if len(found) == c.Limit {
		defer e.notef("These are the first %d. Raise --limit to see any others.\n", c.Limit)
	}
	switch {
	case c.JSON:
		return e.printJSON(found)
	case len(found) == 0:
		e.printf("No %s discrepancies.\n", openOrDismissed(c.Dismissed))
		return nil
	}
	rows := [][]string{{"PRODUCT", "KIND", "PART", "OPENED", "OURS", "THEIRS"}}
	if c.Dismissed {
		rows[0][3] = "DISMISSED"
	}
	for _, d := range found {
		when := d.OpenedAt.UTC().Format(time.RFC3339)
		if c.Dismissed {
			when = dismissal(d)
		}
		ours, theirs := reconcile.Excerpts(string(d.Ours), string(d.Theirs), valueWidth)
		rows = append(rows, []string{d.ProductID, string(d.Kind), d.Part, when, ours, theirs})
	}
	e.printTable(rows)
	return nil
}

// dismissal says when a discrepancy was dismissed, and by whom if that is known.
func dismissal(d store.Discrepancy) string {
	when := d.DismissedAt.UTC().Format(time.RFC3339)
	if d.DismissedBy == "" {
		return when
	}
	return when + " by " + d.DismissedBy
}

// decisionFlags is what accept, dismiss and reopen have in common.
type decisionFlags struct {
	discrepancyFlags
	DryRun bool   `help:"Show what would be decided, and change nothing."`
	By     string `placeholder:"NAME" help:"Who decides, if not the user who runs this."`
}

func (f decisionFlags) Validate() error { return f.check() }

type acceptCmd struct {
	decisionFlags
	Force bool `help:"Allow deleting, emptying or rolling back more than a tenth of the catalog."`
}

func (c acceptCmd) Run(ctx context.Context, e *env) error {
	return c.decide(ctx, e, workflows.Accept, c.Force)
}

type dismissCmd struct{ decisionFlags }

func (c dismissCmd) Run(ctx context.Context, e *env) error {
	return c.decide(ctx, e, workflows.Dismiss, false)
}

type reopenCmd struct{ decisionFlags }

func (c reopenCmd) Run(ctx context.Context, e *env) error {
	return c.decide(ctx, e, workflows.Reopen, false)
}

// asFlags rewords a workflow's failure, which speaks of the fields of its input.
var asFlags = strings.NewReplacer(`"force": true`, "--force", `"by" must`, "--by must")

func (f decisionFlags) decide(ctx context.Context, e *env, decision workflows.Decision, force bool) error {
	if _, err := f.mirror(ctx, e); err != nil {
		return err
	}
	temporal, _, err := e.temporal(ctx)
	if err != nil {
		return err
	}
	in := f.choice()
	in.Force, in.DryRun, in.By = force, f.DryRun, f.By
	if me, err := user.Current(); err == nil && in.By == "" {
		in.By = me.Username
	}
	run, err := decision.Start(ctx, temporal, in)
	if err != nil {
		return fmt.Errorf("start the workflow: %w", err)
	}
	var result workflows.DecisionResult
	waiting := func() store.Progress { return store.Progress{Step: "Waiting for a worker to finish"} }
	if err := await(ctx, e, run, &result, "cancel it at "+e.workflowURL(run.GetID()), waiting); err != nil {
		return errors.New(asFlags.Replace(workflows.MessageOf(err)))
	}
	if f.JSON {
		err = e.printJSON(result)
	} else {
		printDecided(e, result)
	}
	if err == nil && result.Unwritten != nil {
		return errors.New("some products could not be written")
	}
	return err
}

func printDecided(e *env, r workflows.DecisionResult) {
	did, would, count := "Accepted", "accept", r.Accepted
	if r.Dismissed != nil {
		did, would, count = "Dismissed", "dismiss", r.Dismissed
	} else if r.Reopened != nil {
		did, would, count = "Reopened", "reopen", r.Reopened
	}
	chosen := *count + r.Skipped
	if chosen == 0 {
		e.printf("No %s discrepancy matches.\n", openOrDismissed(r.Reopened != nil))
		return
	}
	printExamples(e, r.Discrepancies)
	if more := chosen - len(r.Discrepancies); more > 0 {
		e.printf("and %d more\n", more)
	}
	if r.DryRun {
		did = "Dry run: nothing was changed. This would " + would
	}
	e.printf("\n%s %d.\n", did, *count)
	if r.NeedsForce {
		e.printf("That takes from more than a tenth of the catalog, so it needs --force.\n")
	}
	if r.Skipped > len(r.Unwritten) {
		e.printf("Skipped %d where either side has changed since. Run joorsync reconcile to judge those again.\n", r.Skipped-len(r.Unwritten))
	}
	printBadRows(e, r.Unwritten)
}
