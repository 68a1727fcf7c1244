package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"go.temporal.io/sdk/temporal"

	"joorsync/internal/inspect"
	"joorsync/internal/inspect/problems"
	"joorsync/internal/reconcile"
	"joorsync/internal/starter"
	"joorsync/internal/store/mirror"
	"joorsync/workflows"
)

type reconcileCmd struct {
	accountFlag
	Product     []string `sep:"none" placeholder:"ID" help:"Only this product. Repeat it, or separate IDs with commas."`
	File        *string  `placeholder:"PATH" help:"Read a saved export, or - for standard input, in place of JOOR's API: a JSON array, an envelope or JSON Lines, gzipped or not."`
	Complete    bool     `help:"The file is the whole export, so report the products that it lacks as missing."`
	DryRun      bool     `help:"Show the plan, and change nothing."`
	ExpectCount *int     `placeholder:"N" help:"The export is whole if it has exactly N products. If not, fail and report nothing missing."`
	Cancel      bool     `help:"Stop the account's run. What it has written stays."`
	JSON        bool     `help:"Print JSON."`
}

func (reconcileCmd) Help() string {
	return "A worker does the work, and the command waits for it. Nothing is deleted or emptied: such differences " +
		"become discrepancies. The command exits with 1 if the run failed, a row could not be applied, " +
		"or the export is empty, may be cut short or is not trusted."
}

func (c reconcileCmd) input() workflows.ReconcileInput {
	return workflows.ReconcileInput{Account: c.Account, ProductIDs: splitIDs(c.Product), DryRun: c.DryRun, ExpectCount: valueOf(c.ExpectCount)}
}

// valueOf returns an optional flag's value, or zero if the flag was not given.
func valueOf[T any](flag *T) T { return *cmp.Or(flag, new(T)) }

// splitIDs keeps an empty ID, which kong would drop. An unset shell variable is
// then refused, instead of selecting every product.
func splitIDs(flags []string) (ids []string) {
	for _, flag := range flags {
		for id := range strings.SplitSeq(flag, ",") {
			ids = append(ids, strings.TrimSpace(id))
		}
	}
	return ids
}

func (c reconcileCmd) Validate() error {
	switch {
	case c.ExpectCount != nil && *c.ExpectCount < 1:
		return errors.New("--expect-count must be 1 or more")
	case c.Complete && c.File == nil:
		return errors.New("--complete needs --file: for JOOR's export, give --expect-count")
	case c.Cancel && (c.Product != nil || c.File != nil || c.DryRun || c.ExpectCount != nil || c.JSON):
		return errors.New("--cancel takes no other flag but --account")
	}
	return c.input().Check()
}

func (c reconcileCmd) Run(ctx context.Context, e *env, mirror *mirror.Store) error {
	account, err := e.account(ctx, c.Account)
	if err != nil {
		return err
	}
	starter, err := e.Temporal(ctx)
	if err != nil {
		return err
	}
	if c.Cancel {
		return c.cancel(ctx, mirror, starter)
	}
	in := c.input()
	in.Complete = c.Complete
	if c.File != nil {
		if in.FileID, err = stageFile(ctx, mirror, account, *c.File, in.ProductIDs); err != nil {
			return fmt.Errorf("--file: %w", err)
		}
	}
	run, err := starter.StartReconcile(ctx, in)
	if err != nil {
		return fmt.Errorf("start Reconcile: %w", err)
	}

	var result reconcile.Result
	failure := await(ctx, e, run, &result, "stop it with "+problems.Command(c.Account, "reconcile --cancel"),
		func() reconcile.Progress { return inspect.Progress(ctx, mirror, c.Account, run.GetID()) })
	if temporal.IsCanceledError(failure) {
		return errors.New("the run was cancelled")
	} else if failure != nil {
		reported, ok := errors.AsType[*temporal.ApplicationError](failure)
		if !ok || reported.Type() != workflows.ReconcileFailed || reported.Details(&result) != nil {
			return errors.New(workflows.MessageOf(failure))
		}
	}
	if c.JSON {
		err = printJSON(result)
	} else {
		printReconciled(result)
	}
	return cmp.Or(err, c.exitError(result))
}

// exitError says why a finished run makes the command exit with 1, or is nil.
func (c reconcileCmd) exitError(r reconcile.Result) error {
	switch {
	case r.Error != "":
		return errors.New(r.Error)
	case r.Bad > 0:
		return fmt.Errorf("%d of %d rows could not be applied", r.Bad, max(r.Read, r.Bad))
	case r.Ending == reconcile.Partial && c.File != nil:
		return errors.New("the file is only a part of an export")
	case r.Ending == reconcile.Partial:
		return fmt.Errorf("the export may be cut short, so the mirror may still lack products: see what %s says of it", problems.Command(c.Account, "doctor"))
	case r.Ending == reconcile.Empty && (c.Product == nil || c.File != nil): // JOOR may really have none of the named products
		return errors.New("the export is empty, so nothing was compared")
	case r.Untrusted != nil && c.Product == nil:
		return fmt.Errorf("the export is not trusted for %s", strings.Join(r.Untrusted, ", "))
	}
	return nil
}

func (c reconcileCmd) cancel(ctx context.Context, mirror *mirror.Store, starter *starter.Starter) error {
	open, err := mirror.Runs.Open(ctx, c.Account)
	if err != nil {
		return err
	}
	cancelled, err := starter.CancelReconcile(ctx, c.Account, open)
	for _, id := range cancelled {
		printf("Cancelled %s\n", id)
	}
	switch {
	case err != nil:
		return err
	case open != nil: // a worker would end it too, but there may be none; its steps cannot write after this
		return mirror.Runs.End(ctx, open.ID, reconcile.RunEnd{Failure: "it was cancelled"})
	case cancelled == nil:
		printf("No reconciliation is running.\n")
	}
	return nil
}
