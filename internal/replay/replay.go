// Package replay runs deliveries again, from wherever their bodies are still
// kept. Each keeps its first arrival stamp, so a replay rolls nothing back.
package replay

import (
	"context"
	"errors"
	"fmt"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"joorsync/activities"
	"joorsync/internal/catalog"
	"joorsync/internal/store"
	"joorsync/workflows"
)

// Replayer has the places where a delivery can be.
type Replayer struct {
	Mirror  *store.Store
	Inbox   *store.Inbox
	Client  client.Client
	Starter *workflows.Starter
}

// Replayed is what became of one delivery.
type Replayed struct {
	Account    string `json:"account"`
	DeliveryID string `json:"delivery_id"`
	catalog.Result
}

// One runs a delivery's workflow again and waits for it. If the delivery has
// been applied, the run reports the recorded outcome and changes nothing.
func (r *Replayer) One(ctx context.Context, account, id string) (Replayed, error) {
	replayed := Replayed{Account: account, DeliveryID: id}
	d, err := r.Find(ctx, account, id)
	if err != nil {
		return replayed, err
	}
	run, err := r.Starter.Rerun(ctx, d)
	if err != nil {
		return replayed, fmt.Errorf("start the workflow of delivery %q: %w", id, err)
	}
	err = run.Get(ctx, &replayed.Result)
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		replayed.Result = catalog.Result{Outcome: catalog.OutcomeFailed, Reason: failure.Message()}
		return replayed, nil
	}
	return replayed, err
}

// Find looks for a delivery's body in PostgreSQL and then in its workflow's history.
func (r *Replayer) Find(ctx context.Context, account, id string) (catalog.Delivery, error) {
	d, err := activities.FindBody(ctx, r.Mirror, r.Inbox, account, id)
	if !errors.Is(err, store.ErrNotFound) {
		return d, err
	}
	in, err := r.input(ctx, workflows.DeliveryWorkflowID(account, id), "")
	if _, gone := errors.AsType[*serviceerror.NotFound](err); err != nil && !gone {
		return d, err
	}
	if d, inline := in.Unpack(); inline {
		return d, nil
	}
	return d, fmt.Errorf("delivery %q of account %s: %w in the ledger, the inbox or Temporal", id, account, store.ErrNotFound)
}

// Failed replays every delivery whose last run did not succeed: it failed, or
// someone terminated or cancelled it. It reports each as it ends.
func (r *Replayer) Failed(ctx context.Context, report func(Replayed)) error {
	failed, err := r.Mirror.Failed(ctx)
	if err != nil {
		return err
	}
	const unsuccessful = `ExecutionStatus IN ('Failed', 'Terminated', 'Canceled', 'TimedOut')`
	for run, err := range r.runs(ctx, unsuccessful) {
		if err != nil {
			return err
		}
		// The list has every run of a workflow, and a later one may have succeeded.
		last, err := r.Client.DescribeWorkflowExecution(ctx, run.GetWorkflowId(), "")
		if err != nil {
			return err
		}
		if last.GetWorkflowExecutionInfo().GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_COMPLETED {
			continue
		}
		in, err := r.input(ctx, run.GetWorkflowId(), run.GetRunId())
		if err != nil {
			return err
		}
		if in.Check() == nil {
			failed = append(failed, catalog.Delivery{Account: in.Account, ID: in.ID})
		}
	}

	seen := map[string]bool{}
	for _, d := range failed {
		workflowID := workflows.DeliveryWorkflowID(d.Account, d.ID)
		if seen[workflowID] {
			continue
		}
		seen[workflowID] = true
		replayed, err := r.One(ctx, d.Account, d.ID)
		if errors.Is(err, store.ErrNotFound) {
			replayed.Result = catalog.Result{Outcome: catalog.OutcomeFailed, Reason: "its body is no longer kept"}
		} else if err != nil {
			return err
		}
		report(replayed)
	}
	return nil
}
