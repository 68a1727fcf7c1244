// Package replay runs deliveries again, from wherever their bodies are still
// kept. Each keeps its first arrival stamp, so a replay rolls nothing back.
package replay

import (
	"context"
	"errors"
	"fmt"

	"go.temporal.io/api/enums/v1"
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
	run, err := r.rerun(ctx, account, id)
	if err != nil {
		return Replayed{}, err
	}
	return await(ctx, account, id, run)
}

func (r *Replayer) rerun(ctx context.Context, account, id string) (client.WorkflowRun, error) {
	d, err := activities.FindBody(ctx, r.Mirror, r.Inbox, account, id)
	if errors.Is(err, store.ErrNotFound) {
		d, err = r.FromHistory(ctx, account, id)
	}
	if err != nil {
		return nil, err
	}
	run, err := r.Starter.Rerun(ctx, d)
	if err != nil {
		return nil, fmt.Errorf("start the workflow of delivery %q: %w", id, err)
	}
	return run, nil
}

func await(ctx context.Context, account, id string, run client.WorkflowRun) (Replayed, error) {
	replayed := Replayed{Account: account, DeliveryID: id}
	err := run.Get(ctx, &replayed.Result)
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		return notApplied(account, id, failure.Message()), nil
	}
	if ended, ok := errors.AsType[*temporal.WorkflowExecutionError](err); ok { // such as terminated
		return notApplied(account, id, ended.Unwrap().Error()), nil
	}
	return replayed, err
}

func notApplied(account, id, reason string) Replayed {
	return Replayed{Account: account, DeliveryID: id, Result: catalog.Result{Outcome: catalog.OutcomeFailed, Reason: reason}}
}

// FromHistory looks in its workflow's history for a body that activities.FindBody did not find.
func (r *Replayer) FromHistory(ctx context.Context, account, id string) (catalog.Delivery, error) {
	in, err := r.input(ctx, workflows.DeliveryWorkflowID(account, id), "")
	if err != nil {
		return catalog.Delivery{}, err
	}
	if d, inline := in.Unpack(); inline {
		return d, nil
	}
	return catalog.Delivery{}, fmt.Errorf("delivery %q of account %s: %w in the ledger, the inbox or Temporal", id, account, store.ErrNotFound)
}

// Failed replays every delivery whose last run did not succeed: it failed, or
// someone terminated or cancelled it. It starts them all before it waits for
// any, so that one whose product is locked holds up no other.
func (r *Replayer) Failed(ctx context.Context, report func(Replayed)) error {
	failed, err := r.unsuccessful(ctx)
	if err != nil {
		return err
	}
	runs := make([]client.WorkflowRun, len(failed))
	for i, d := range failed {
		if runs[i], err = r.rerun(ctx, d.Account, d.ID); err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
	}
	for i, d := range failed {
		replayed := notApplied(d.Account, d.ID, "its body is no longer kept")
		if runs[i] != nil {
			if replayed, err = await(ctx, d.Account, d.ID, runs[i]); err != nil {
				return err
			}
		}
		report(replayed)
	}
	return nil
}

// unsuccessful lists each of those deliveries once, without its body.
func (r *Replayer) unsuccessful(ctx context.Context) ([]catalog.Delivery, error) {
	failed, err := r.Mirror.Failed(ctx)
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	for _, d := range failed {
		seen[workflows.DeliveryWorkflowID(d.Account, d.ID)] = true
	}
	for run, err := range r.runs(ctx, withoutSuccess) {
		if err != nil {
			return nil, err
		}
		if seen[run.GetWorkflowId()] {
			continue
		}
		seen[run.GetWorkflowId()] = true
		// The list has every run of a workflow, and a later one may have succeeded.
		last, err := r.Client.DescribeWorkflowExecution(ctx, run.GetWorkflowId(), "")
		if err != nil && !isGone(err) {
			return nil, err
		}
		if last.GetWorkflowExecutionInfo().GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_COMPLETED {
			continue
		}
		in, err := r.input(ctx, run.GetWorkflowId(), run.GetRunId())
		if err != nil {
			return nil, err
		}
		if in.Check() == nil {
			failed = append(failed, catalog.Delivery{Account: in.Account, ID: in.ID})
		}
	}
	return failed, nil
}
