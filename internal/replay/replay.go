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

// Replayer has the places where a delivery can be.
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
	run, err := r.Temporal.Rerun(ctx, workflowID, d)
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

// FromHistory looks in Temporal for a body that activities.FindBody did not find.
func (r *Replayer) FromHistory(ctx context.Context, account, id string) (catalog.Delivery, error) {
	last, err := r.Temporal.InputOf(ctx, starter.DeliveryWorkflowID(account, id), "")
	found, inline := last.Unpack()
	if err != nil || inline {
		return found, err
	}
	errFound := errors.New("found")
	err = r.Temporal.EachRun(ctx, starter.Unsuccessful, func(runs []starter.Run) error { // a person may have started the last run
		inputs, err := r.Temporal.InputsOf(ctx, runs)
		for _, in := range inputs {
			if found, inline = in.Unpack(); inline && in.Account == account && in.ID == id {
				return errFound
			}
		}
		return err
	})
	if errors.Is(err, errFound) {
		return found, nil
	}
	return catalog.Delivery{}, cmp.Or(err, fmt.Errorf("delivery %q of account %s: %w in the ledger, the inbox or Temporal", id, account, store.ErrNotFound))
}

// Failed replays every delivery whose last run did not succeed: it failed, or
// someone terminated or cancelled it. It starts them all before it waits for
// any, so that one whose product is locked holds up no other.
func (r *Replayer) Failed(ctx context.Context, report func(Replayed)) error {
	all := reruns{Replayer: r, started: map[string]bool{}}
	if err := all.startFailed(ctx); err != nil {
		return err
	}
	if err := r.Temporal.EachRun(ctx, starter.Unsuccessful, func(runs []starter.Run) error { return all.startStopped(ctx, runs) }); err != nil {
		return err
	}
	for _, one := range all.list {
		if one.run == nil {
			report(notApplied(one.Account, one.ID, "its body is no longer kept"))
			continue
		}
		replayed, err := await(ctx, one.Account, one.ID, one.run)
		if err != nil {
			return err
		}
		report(replayed)
	}
	return nil
}

// reruns is the workflows that Failed has started.
type reruns struct {
	*Replayer
	list    []rerun
	started map[string]bool // by workflow ID
}

type rerun struct {
	store.Key
	run client.WorkflowRun // nil if the body is gone
}

// startFailed starts the deliveries that the ledger has as failed.
func (all *reruns) startFailed(ctx context.Context) error {
	failed, err := all.Mirror.Deliveries.Failed(ctx)
	for _, d := range failed {
		if err := all.start(ctx, starter.DeliveryWorkflowID(d.Account, d.ID), activities.Delivery{Account: d.Account, ID: d.ID}); err != nil {
			return err
		}
	}
	return err
}

// startStopped starts the workflows of unsuccessful runs, unless a later run has succeeded.
func (all *reruns) startStopped(ctx context.Context, runs []starter.Run) error {
	for _, run := range runs {
		id := run.GetExecution().GetWorkflowId()
		if all.started[id] {
			continue
		}
		succeeded, err := all.Temporal.HasSucceeded(ctx, id)
		var in activities.Delivery
		if err == nil && !succeeded {
			in, err = all.Temporal.InputOf(ctx, id, run.GetExecution().GetRunId())
		}
		if in.ID != "" {
			err = all.start(ctx, id, in)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (all *reruns) start(ctx context.Context, workflowID string, in activities.Delivery) error {
	run, err := all.rerun(ctx, workflowID, in)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	all.started[workflowID] = true
	all.list = append(all.list, rerun{store.Key{Account: in.Account, ID: in.ID}, run})
	return nil
}
