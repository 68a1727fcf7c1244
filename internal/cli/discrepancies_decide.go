package cli

import (
	"context"
	"errors"
	"fmt"
	"os/user"
	"strings"

	"joorsync/internal/reconcile"
	"joorsync/internal/starter"
	"joorsync/workflows"
)

// decisionFlags is what accept, dismiss and reopen have in common.
type decisionFlags struct {
	accountFlag
	discrepancyFlags
	DryRun bool   `help:"Show what would be decided, and change nothing."`
	By     string `placeholder:"NAME" help:"Who decides, if not the user who runs this."`
}

func (f decisionFlags) Validate() error { return f.check(f.Account) }

type acceptCmd struct {
	decisionFlags
	Force bool `help:"Allow deleting, emptying or rolling back more than a tenth of the catalog."`
}

func (c acceptCmd) Run(ctx context.Context, e *env) error {
	return c.decide(ctx, e, starter.Accept, c.Force)
}

type dismissCmd struct{ decisionFlags }

func (c dismissCmd) Run(ctx context.Context, e *env) error {
	return c.decide(ctx, e, starter.Dismiss, false)
}

type reopenCmd struct{ decisionFlags }

func (c reopenCmd) Run(ctx context.Context, e *env) error {
	return c.decide(ctx, e, starter.Reopen, false)
}

// asFlags replaces the input fields that a workflow's error names with the matching flags.
var asFlags = strings.NewReplacer(`"force": true`, "--force", `"by" must`, "--by must")

func (f decisionFlags) decide(ctx context.Context, e *env, decision starter.Decision, force bool) error {
	if _, err := e.account(ctx, f.Account); err != nil {
		return err
	}
	temporal, err := e.Temporal(ctx)
	if err != nil {
		return err
	}
	in := f.choice(f.Account)
	in.Force, in.DryRun, in.By = force, f.DryRun, f.By
	if me, err := user.Current(); err == nil && in.By == "" {
		in.By = me.Username
	}
	run, err := temporal.StartDecision(ctx, decision, in)
	if err != nil {
		return fmt.Errorf("start the workflow: %w", err)
	}
	var result workflows.DecisionResult
	waiting := func() reconcile.Progress { return reconcile.Progress{Step: "Waiting for a worker to finish"} }
	if err := await(ctx, e, run, &result, "cancel it at "+e.ui().Workflow(run.GetID()), waiting); err != nil {
		return errors.New(asFlags.Replace(workflows.MessageOf(err)))
	}
	if f.JSON {
		err = printJSON(result)
	} else {
		printDecided(result)
	}
	if err == nil && result.Unwritten != nil {
		return errors.New("some products could not be written")
	}
	return err
}

func printDecided(r workflows.DecisionResult) {
	did, would, count := "Accepted", "accept", r.Accepted
	if r.Dismissed != nil {
		did, would, count = "Dismissed", "dismiss", r.Dismissed
	} else if r.Reopened != nil {
		did, would, count = "Reopened", "reopen", r.Reopened
	}
	chosen := *count + r.Skipped
	if chosen == 0 {
		printf("No %s discrepancy matches.\n", openOrDismissed(r.Reopened != nil))
		return
	}
	printExamples(r.Discrepancies)
	if more := chosen - len(r.Discrepancies); more > 0 {
		printf("and %d more\n", more)
	}
	if r.DryRun {
		did = "Dry run: nothing was changed. This would " + would
	}
	printf("\n%s %d.\n", did, *count)
	if r.NeedsForce {
		printf("That takes from more than a tenth of the catalog, so it needs --force.\n")
	}
	if r.Skipped > len(r.Unwritten) {
		printf("Skipped %d where either side has changed since. Run joorsync reconcile to judge those again.\n", r.Skipped-len(r.Unwritten))
	}
	printBadRows(r.Unwritten)
}
