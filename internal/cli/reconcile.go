package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"joorsync/internal/inspect/problems"
	"joorsync/internal/reconcile"
	"joorsync/internal/store"
	"joorsync/workflows"
)

type reconcileCmd struct {
	Account     string   `default:"default" placeholder:"NAME" help:"The account, if not default."`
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
	in := workflows.ReconcileInput{Account: c.Account, ProductIDs: splitIDs(c.Product), DryRun: c.DryRun}
	if c.ExpectCount != nil {
		in.ExpectCount = *c.ExpectCount
	}
	return in
}

// splitIDs keeps an empty ID, which kong would drop, so that an unset shell
// variable is refused and does not come to mean every product.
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

func (c reconcileCmd) Run(ctx context.Context, e *env) error {
	mirror, err := e.mirror(ctx)
	if err != nil {
		return err
	}
	account, err := e.account(ctx, mirror, c.Account)
	if err != nil {
		return err
	}
	temporalClient, _, err := e.temporal(ctx)
	if err != nil {
		return err
	}
	if c.Cancel {
		return c.cancel(ctx, e, mirror, temporalClient)
	}
	in := c.input()
	if in.Complete = c.Complete; c.File != nil {
		if in.FileID, err = e.stageFile(ctx, mirror, account, *c.File, in.ProductIDs); err != nil {
			return fmt.Errorf("--file: %w", err)
		}
	}
	run, err := workflows.StartReconcile(ctx, temporalClient, in)
	if err != nil {
		return fmt.Errorf("start Reconcile: %w", err)
	}

	var result reconcile.Result
	failure := await(ctx, e, run, &result, "stop it with "+problems.Command(c.Account, "reconcile --cancel"),
		func() store.Progress { return reconcileProgress(ctx, mirror, c.Account, run.GetID()) })
	if temporal.IsCanceledError(failure) {
		return errors.New("the run was cancelled")
	} else if failure != nil {
		reported, ok := errors.AsType[*temporal.ApplicationError](failure)
		if !ok || reported.Type() != workflows.ReconcileFailed || reported.Details(&result) != nil {
			return errors.New(workflows.MessageOf(failure))
		}
	}
	if c.JSON {
		err = e.printJSON(result)
	} else {
		printReconciled(e, result)
	}
	return cmp.Or(err, c.shortfall(result))
}

func reconcileProgress(ctx context.Context, mirror *store.Store, account, workflowID string) store.Progress {
	open, err := mirror.OpenRun(ctx, account)
	switch {
	case err != nil:
		return store.Progress{}
	case open == nil:
		return store.Progress{Step: "Waiting for a worker"}
	case open.WorkflowID != workflowID:
		return store.Progress{Step: "Waiting for " + open.WorkflowID + " to end"}
	}
	return open.Progress
}

func (c reconcileCmd) shortfall(r reconcile.Result) error {
	switch {
	case r.Error != "":
		return errors.New(r.Error)
	case r.Bad > 0:
		return fmt.Errorf("%d of %d rows could not be applied", r.Bad, max(r.Read, r.Bad))
	case r.Ending == reconcile.Partial && c.File != nil:
		return errors.New("the file is only a part of an export")
	case r.Ending == reconcile.Partial:
		return fmt.Errorf("the export may be cut short, so the mirror may still lack products: see what %s says of it", problems.Command(c.Account, "doctor"))
	case r.Ending == reconcile.Empty && (c.Product == nil || c.File != nil): // JOOR may truly have none of a few products
		return errors.New("the export is empty, so nothing was compared")
	case r.Untrusted != nil && c.Product == nil:
		return fmt.Errorf("the export is not trusted for %s", strings.Join(r.Untrusted, ", "))
	}
	return nil
}

// cancel stops the run that has the account's turn, or else those that wait for a worker.
func (c reconcileCmd) cancel(ctx context.Context, e *env, mirror *store.Store, temporalClient client.Client) error {
	open, err := mirror.OpenRun(ctx, c.Account)
	if err != nil {
		return err
	}
	var ids []string
	if open != nil {
		ids = []string{open.WorkflowID}
	} else if ids, err = waitingRuns(ctx, temporalClient, c.Account); err != nil {
		return fmt.Errorf("look for runs that wait: %w", err)
	}
	if ids == nil {
		e.printf("No reconciliation is running.\n")
	}
	for _, id := range ids {
		err := temporalClient.CancelWorkflow(ctx, id, "")
		if err != nil && !workflows.IsGone(err) {
			return fmt.Errorf("cancel %s: %w", id, err)
		}
		e.printf("Cancelled %s\n", id)
	}
	if open == nil {
		return nil
	}
	// The workflow would do this too, but no worker may be running. Its steps can write no more after it.
	return mirror.EndRun(ctx, open.ID, store.RunEnd{Failure: "it was cancelled"})
}

// waitingRuns lists the workflows of an account's commands that have not ended.
func waitingRuns(ctx context.Context, temporalClient client.Client, account string) (ids []string, _ error) {
	found, err := temporalClient.ListWorkflow(ctx, &workflowservice.ListWorkflowExecutionsRequest{Query: workflows.CommandRunsQuery(account)})
	if err != nil {
		return nil, err
	}
	for _, run := range found.GetExecutions() {
		// Temporal's search lags, and may still list a run that has just ended.
		id := run.GetExecution().GetWorkflowId()
		now, err := temporalClient.DescribeWorkflowExecution(ctx, id, "")
		if err != nil {
			return nil, err
		}
		if now.GetWorkflowExecutionInfo().GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_RUNNING {
			ids = append(ids, id)
		}
	}
	return ids, nil
}
