package activities

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/sdk/activity"

	"joorsync/internal/config"
	"joorsync/internal/joor"
	"joorsync/internal/store"
	"joorsync/internal/subscription"
)

// AwaitIngress fails, retryably, until the ingress can verify and store the
// account's deliveries. Safe to call twice.
func (a *Subscriptions) AwaitIngress(ctx context.Context, name string) error {
	account, err := a.JOOR.knownAccount(ctx, name)
	if err == nil {
		err = account.Require(config.Monitoring) // without it, no resume could follow
	}
	if err != nil {
		return Classify(err)
	}
	if err = ProbeIngress(ctx, a.PublicURL, name); err == nil {
		return nil
	}
	a.Log.Warn("not resuming the subscription yet", "account", name, "cause", err)
	return errors.Join(err, a.noteBlocked(ctx, name, err.Error()))
}

// ResumeRequest names the subscription to resume.
type ResumeRequest struct {
	Account string `json:"account"`
	Hold    string `json:"hold,omitempty"` // ID of a schedule that forbids the resume while it is paused
}

// Resumption is the outcome of a resume.
type Resumption struct {
	Resumed       bool   `json:"resumed"`
	ResyncAdvised bool   `json:"resync_advised"` // by JOOR, or because its advice is unknown
	Note          string `json:"note,omitempty"`
}

// ResumeSubscription resumes the subscription if it is still suspended, not on hold,
// and the ingress is still ready. If a retry finds it active, the first try's reply
// may have been lost along with JOOR's advice, so it asks for a resync.
func (a *Subscriptions) ResumeSubscription(ctx context.Context, req ResumeRequest) (Resumption, error) {
	result, err := a.resume(ctx, req)
	if err != nil {
		_ = a.noteBlocked(ctx, req.Account, err.Error()) // the resume's error matters more
		return result, Classify(err)
	}
	if !result.Resumed {
		return result, nil
	}
	a.Log.Info("resumed the subscription", "account", req.Account, "resync_advised", result.ResyncAdvised)
	after, err := a.Mirror.Subscriptions.Update(ctx, req.Account, func(s *subscription.Subscription, now time.Time) {
		s.NoteResume(result.ResyncAdvised, now)
	})
	if err == nil && after.ResumedAt == nil { // the record is gone; a retry creates a new one
		err = fmt.Errorf("subscription of account %s: %w", req.Account, store.ErrNotFound)
	}
	return result, Classify(err)
}

func (a *Subscriptions) resume(ctx context.Context, req ResumeRequest) (Resumption, error) {
	client, err := a.JOOR.Client(req.Account)
	if err != nil {
		return Resumption{}, err
	}
	before, err := a.Mirror.Subscriptions.Watch(ctx, req.Account)
	if err != nil {
		return Resumption{}, err
	}
	seen, err := client.SubscriptionBeforeResume(ctx)
	switch {
	case err != nil:
		return Resumption{}, err
	case seen.State == subscription.Active && activity.GetInfo(ctx).Attempt > 1:
		return Resumption{Resumed: true, ResyncAdvised: true, Note: "an earlier attempt may have resumed it, and JOOR's advice is unknown"}, nil
	case seen.State != subscription.Suspended:
		return Resumption{Note: fmt.Sprintf("the status is %q, and only a suspended subscription is resumed", seen.Status)}, nil
	}
	// A run started by hand may be the first to see the suspension.
	_, err = a.Mirror.Subscriptions.Update(ctx, req.Account, func(s *subscription.Subscription, now time.Time) {
		s.NoteCheck(subscription.Check{Status: seen.Status, State: seen.State, LastResume: before.ResumedAt}, now)
	})
	if err != nil {
		return Resumption{}, err
	}
	if held, err := a.Temporal.IsPaused(ctx, req.Hold); err != nil {
		return Resumption{}, err
	} else if held {
		note := "on hold: schedule " + req.Hold + " is paused"
		return Resumption{Note: note}, a.noteBlocked(ctx, req.Account, note)
	}
	if err := ProbeIngress(ctx, a.PublicURL, req.Account); err != nil {
		return Resumption{}, err
	}

	advised, err := client.Resume(ctx)
	if failure, ok := errors.AsType[*joor.Error](err); ok && failure.Kind == joor.Unexpected {
		return Resumption{Resumed: true, ResyncAdvised: true, Note: "JOOR's advice is unknown: " + err.Error()}, nil
	}
	return Resumption{Resumed: err == nil, ResyncAdvised: advised}, err
}

func (a *Subscriptions) noteBlocked(ctx context.Context, account, reason string) error {
	_, err := a.Mirror.Subscriptions.Update(ctx, account, func(s *subscription.Subscription, _ time.Time) { s.NoteBlocked(reason) })
	return err
}
