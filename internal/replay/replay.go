// Package replay runs deliveries again, from wherever their bodies are still
// kept. Each keeps its first arrival stamp, so a replay rolls nothing back.
package replay

import (
	"context"
	"errors"
	"fmt"
	"iter"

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
	run, err := r.rerun(ctx, workflows.DeliveryWorkflowID(account, id), activities.Delivery{Account: account, ID: id})
	if err != nil {
		return Replayed{}, err
	}
	return await(ctx, account, id, run)
}

// rerun starts a workflow with an input, finding the body if the input lacks it.
func (r *Replayer) rerun(ctx context.Context, workflowID string, in activities.Delivery) (_ client.WorkflowRun, err error) {
	d, inline := in.Unpack()
	if !inline {
		if d, err = activities.FindBody(ctx, r.Mirror, r.Inbox, in.Account, in.ID); errors.Is(err, store.ErrNotFound) {
			d, err = r.FromHistory(ctx, in.Account, in.ID)
		}
		if err != nil {
			return nil, err
		}
	}
	run, err := r.Starter.Rerun(ctx, workflowID, d)
	if err != nil {
		return nil, fmt.Errorf("start the workflow of delivery %q: %w", in.ID, err)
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

// FromHistory looks in its workflow's histories for a body that activities.FindBody did not find.
func (r *Replayer) FromHistory(ctx context.Context, account, id string) (catalog.Delivery, error) {
	last, err := workflows.InputOf(ctx, r.Client, workflows.DeliveryWorkflowID(account, id), "")
	if d, inline := last.Unpack(); err != nil || inline {
		return d, err
	}
	for stopped, err := range r.unsuccessful(ctx) { // the last run may be a person's
		if d, inline := stopped.input.Unpack(); err != nil || (inline && d.Account == account && d.ID == id) {
			return d, err
		}
	}
	return catalog.Delivery{}, fmt.Errorf("delivery %q of account %s: %w in the ledger, the inbox or Temporal", id, account, store.ErrNotFound)
}

// Failed replays every delivery whose last run did not succeed: it failed, or
// someone terminated or cancelled it. It starts them all before it waits for
// any, so that one whose product is locked holds up no other.
func (r *Replayer) Failed(ctx context.Context, report func(Replayed)) error {
	type started struct {
		delivery
		run client.WorkflowRun // nil without a body
	}
	var all []started
	seen := map[string]bool{} // by workflow ID
	start := func(workflowID string, in activities.Delivery) error {
		if seen[workflowID] {
			return nil
		}
		seen[workflowID] = true
		run, err := r.rerun(ctx, workflowID, in)
		if all = append(all, started{delivery{in.Account, in.ID}, run}); errors.Is(err, store.ErrNotFound) {
			return nil
		}
		return err
	}

	failed, err := r.Mirror.Failed(ctx)
	for _, d := range failed {
		if err == nil {
			err = start(workflows.DeliveryWorkflowID(d.Account, d.ID), activities.Delivery{Account: d.Account, ID: d.ID})
		}
	}
	if err != nil {
		return err
	}
	for stopped, err := range r.unsuccessful(ctx) {
		if err == nil && !seen[stopped.workflowID] {
			if seen[stopped.workflowID], err = r.hasSucceeded(ctx, stopped.workflowID); err == nil {
				err = start(stopped.workflowID, stopped.input)
			}
		}
		if err != nil {
			return err
		}
	}

	for _, s := range all {
		replayed := notApplied(s.account, s.id, "its body is no longer kept")
		if s.run != nil {
			if replayed, err = await(ctx, s.account, s.id, s.run); err != nil {
				return err
			}
		}
		report(replayed)
	}
	return nil
}

// hasSucceeded asks about a workflow's last run, since the list has the earlier ones too.
func (r *Replayer) hasSucceeded(ctx context.Context, workflowID string) (bool, error) {
	last, err := r.Client.DescribeWorkflowExecution(ctx, workflowID, "")
	if workflows.IsGone(err) {
		return false, nil
	}
	return last.GetWorkflowExecutionInfo().GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_COMPLETED, err
}

// stoppedRun is a run that ended without success, and whose input is a delivery.
type stoppedRun struct {
	workflowID string
	input      activities.Delivery
}

func (r *Replayer) unsuccessful(ctx context.Context) iter.Seq2[stoppedRun, error] {
	return func(yield func(stoppedRun, error) bool) {
		for runs, err := range workflows.ListRuns(ctx, r.Client, workflows.Unsuccessful) {
			var inputs []activities.Delivery
			if err == nil {
				inputs, err = workflows.InputsOf(ctx, r.Client, runs)
			}
			if err != nil {
				yield(stoppedRun{}, err)
				return
			}
			for i, in := range inputs {
				if in.ID != "" && !yield(stoppedRun{runs[i].GetExecution().GetWorkflowId(), in}, nil) {
					return
				}
			}
		}
	}
}
