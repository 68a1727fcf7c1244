package activities

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"joorsync/internal/store"
)

// Label is what the UI shows of a delivery beside its ID.
type Label struct{ ProductID, Headline string }

// Starter starts the workflow of a delivery whose body PostgreSQL holds. A
// delivery that already has one is no error.
type Starter interface {
	StartStored(ctx context.Context, d Delivery, label Label) error
}

// Drain works off the inbox.
type Drain struct {
	Deliveries *Deliveries
	Starter    Starter
}

// Drained counts the work done on the inbox.
type Drained struct {
	Applied int  `json:"applied"`
	Started int  `json:"workflows_started"`
	More    bool `json:"more,omitempty"` // it stopped with work left
}

const (
	drainRound = time.Minute            // how long one run of WorkOffInbox goes on
	drainQuiet = 500 * time.Millisecond // how long it waits for more before it ends
	drainPoll  = 20 * time.Millisecond

	// A pass that applies this many is behind, and starts no workflows.
	backlogRows = 50
	// Workflows start a few at a time, which leaves Temporal free for the ingress.
	startChunk, startLanes = 32, 4
)

// WorkOffInbox applies what waits in the inbox and, whenever that has caught
// up, starts some of those deliveries' workflows. Both steps are idempotent
// and are marked in the inbox afterwards, so a second run loses and doubles nothing.
func (a *Drain) WorkOffInbox(ctx context.Context) (Drained, error) {
	defer keepAlive(ctx)()
	var done Drained
	deadline := time.Now().Add(drainRound)
	for lastWork := time.Now(); time.Since(lastWork) < drainQuiet; {
		if time.Now().After(deadline) || stopping(ctx) {
			done.More = true
			break
		}
		applied, err := a.applyBacklog(ctx, deadline)
		if err != nil {
			return done, err
		}
		started := 0
		if applied < backlogRows {
			if started, err = a.startWorkflows(ctx); err != nil {
				return done, err
			}
		}
		done.Applied, done.Started = done.Applied+applied, done.Started+started
		if applied+started > 0 {
			lastWork = time.Now()
		} else {
			pause(ctx, drainPoll)
		}
	}
	return done, nil
}

func (a *Drain) applyBacklog(ctx context.Context, deadline time.Time) (applied int, err error) {
	inbox := a.Deliveries.inbox
	for batch, err := range inbox.Unapplied(ctx) {
		if err != nil {
			return applied, err
		}
		receipts, err := a.Deliveries.apply(ctx, batch)
		if err != nil {
			return applied, err
		}
		if err := inbox.MarkApplied(ctx, batch, receipts); err != nil {
			return applied, err
		}
		for _, r := range receipts {
			if !r.Busy {
				applied++
			}
		}
		if time.Now().After(deadline) || stopping(ctx) {
			break
		}
	}
	return applied, nil
}

func (a *Drain) startWorkflows(ctx context.Context) (started int, err error) {
	inbox := a.Deliveries.inbox
	drained, err := inbox.Unstarted(ctx, startChunk)
	if err != nil || len(drained) == 0 {
		return 0, err
	}
	var lanes errgroup.Group
	lanes.SetLimit(startLanes)
	for _, d := range drained {
		lanes.Go(func() error { return a.start(ctx, d) })
	}
	if err := lanes.Wait(); err != nil {
		return 0, err
	}
	return len(drained), inbox.MarkStarted(ctx, drained)
}

func (a *Drain) start(ctx context.Context, d store.Drained) error {
	return a.Starter.StartStored(ctx,
		Delivery{Account: d.Account, ID: d.ID, ReceivedAt: d.ReceivedAt.UTC()},
		Label{ProductID: d.ProductID, Headline: d.Headline})
}
