// Package replay runs deliveries again, from wherever their bodies are still
// kept. Each keeps its first arrival time, so a replay rolls nothing back.
package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"joorsync/activities"
	"joorsync/internal/catalog"
	"joorsync/internal/starter"
	"joorsync/internal/store"
	"joorsync/internal/store/inbox"
	"joorsync/internal/store/mirror"
)

// Replayer holds the back ends where a delivery's body can be.
type Replayer struct {
	Mirror   *mirror.Store
	Inbox    *inbox.Store
	Temporal *starter.Starter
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
	run, err := r.rerun(ctx, starter.DeliveryWorkflowID(account, id), activities.Delivery{Account: account, ID: id})
	if err != nil {
		return Replayed{}, err
	}
	return started{account, id, run}.await(ctx)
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
	run, err := r.Temporal.Rerun(ctx, workflowID, d)
	if err != nil {
		return nil, fmt.Errorf("start the workflow of delivery %q: %w", in.ID, err)
	}
	return run, nil
}

// started is a delivery that is being replayed.
type started struct {
	account, id string
	run         client.WorkflowRun // nil if the body is gone
}

// await returns a failed workflow as an outcome. Its error means that the outcome is not known.
func (s started) await(ctx context.Context) (Replayed, error) {
	replayed := Replayed{Account: s.account, DeliveryID: s.id}
	if s.run == nil {
		replayed.Result = failure("its body is no longer kept")
		return replayed, nil
	}
	err := s.run.Get(ctx, &replayed.Result)
	if refused, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		replayed.Result, err = failure(refused.Message()), nil
	} else if ended, ok := errors.AsType[*temporal.WorkflowExecutionError](err); ok { // such as terminated
		replayed.Result, err = failure(ended.Unwrap().Error()), nil
	}
	return replayed, err
}

func failure(reason string) catalog.Result {
	return catalog.Result{Outcome: catalog.OutcomeFailed, Reason: reason}
}

// FromHistory looks in Temporal for a body that activities.FindBody did not find.
func (r *Replayer) FromHistory(ctx context.Context, account, id string) (catalog.Delivery, error) {
	last, err := r.Temporal.InputOf(ctx, starter.DeliveryWorkflowID(account, id), "")
	found, inline := last.Unpack()
	if err != nil || inline {
		return found, err
	}
	// A person may have started the last run without a body. An earlier run may still have it.
	errFound := errors.New("found")
	err = r.eachUnsuccessful(ctx, func(_ string, in activities.Delivery) error {
		if found, inline = in.Unpack(); inline && in.Account == account && in.ID == id {
			return errFound
		}
		return nil
	})
	if errors.Is(err, errFound) {
		return found, nil
	}
	return catalog.Delivery{}, cmp.Or(err, fmt.Errorf("delivery %q of account %s: %w in the ledger, the inbox or Temporal", id, account, store.ErrNotFound))
}

// eachUnsuccessful calls do with the input of each delivery's run that ended without success, until do fails.
func (r *Replayer) eachUnsuccessful(ctx context.Context, do func(workflowID string, in activities.Delivery) error) error {
	return r.Temporal.EachRun(ctx, starter.Unsuccessful, func(runs []starter.Run) error {
		inputs, err := r.Temporal.InputsOf(ctx, runs)
		for i, in := range inputs {
			if err == nil && in.ID != "" {
				err = do(runs[i].GetExecution().GetWorkflowId(), in)
			}
		}
		return err
	})
}

// Failed replays every delivery whose last run failed, or was terminated or cancelled. It starts
// them all before it waits for any, so that one whose product is locked delays no other.
func (r *Replayer) Failed(ctx context.Context, report func(Replayed)) error {
	var all []started
	seen := map[string]bool{} // by workflow ID
	start := func(workflowID string, in activities.Delivery) error {
		run, err := r.rerun(ctx, workflowID, in)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		seen[workflowID] = true
		all = append(all, started{in.Account, in.ID, run})
		return nil
	}

	failed, err := r.Mirror.Deliveries.Failed(ctx)
	if err != nil {
		return err
	}
	for _, d := range failed {
		if err := start(starter.DeliveryWorkflowID(d.Account, d.ID), activities.Delivery{Account: d.Account, ID: d.ID}); err != nil {
			return err
		}
	}
	err = r.eachUnsuccessful(ctx, func(workflowID string, in activities.Delivery) error {
		if seen[workflowID] {
			return nil
		}
		if succeeded, err := r.Temporal.HasSucceeded(ctx, workflowID); err != nil || succeeded { // in a later run
			seen[workflowID] = true
			return err
		}
		return start(workflowID, in)
	})
	if err != nil {
		return err
	}

	for _, one := range all {
		replayed, err := one.await(ctx)
		if err != nil {
			return err
		}
		report(replayed)
	}
	return nil
}
