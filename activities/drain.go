package activities

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"joorsync/internal/catalog"
	"joorsync/internal/logs"
	"joorsync/internal/store/deliveries"
	"joorsync/internal/store/inbox"
)

// Drain applies a backlog of deliveries, from the inbox or from Temporal.
type Drain struct {
	deliveries         *Deliveries
	temporal           Temporal
	applyLog, startLog *logs.Throttled
}

// NewDrain returns the activities.
func NewDrain(deliveries *Deliveries, temporal Temporal, log *slog.Logger) *Drain {
	return &Drain{deliveries, temporal, logs.Throttle(log, 1, 10*time.Second), logs.Throttle(log, 1, 10*time.Second)}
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

	// If one pass applies this many, the drain is behind, and starts no workflows yet.
	backlogRows = 50
	// Workflows start a few at a time, which leaves Temporal free for the ingress.
	startChunk, startsAtOnce = 32, 4
	startTime                = 20 * time.Second // for a chunk; nothing is applied meanwhile
)

// WorkOffInbox applies what waits in the inbox. Whenever it has caught up, it starts
// some of those deliveries' workflows. A row that fails either step is postponed, and
// the rest go on. Safe to call twice.
func (a *Drain) WorkOffInbox(ctx context.Context) (done Drained, _ error) {
	defer keepAlive(ctx)()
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

// applyBacklog makes one pass over the inbox.
func (a *Drain) applyBacklog(ctx context.Context, deadline time.Time) (applied int, _ error) {
	for after := int64(0); time.Now().Before(deadline) && !stopping(ctx); {
		batch, last, err := a.deliveries.inbox.Unapplied(ctx, after)
		if err != nil || len(batch) == 0 {
			return applied, err
		}
		n, err := a.applyBatch(ctx, batch)
		applied, after = applied+n, last
		if err != nil {
			return applied, err
		}
	}
	return applied, nil
}

func (a *Drain) applyBatch(ctx context.Context, batch []catalog.Delivery) (applied int, _ error) {
	receipts, err := a.deliveries.apply(ctx, batch)
	if errors.Is(err, context.DeadlineExceeded) { // one row may be the cause, and postponing separates it from the rest
		receipts = slices.Repeat([]deliveries.Receipt{{Postponed: true, Result: catalog.Result{Reason: err.Error()}}}, len(batch))
	} else if err != nil {
		return 0, err
	}
	for i, r := range receipts {
		if r.Postponed {
			a.applyLog.Warn("the mirror cannot take some deliveries yet; they wait in the inbox",
				"account", batch[i].Account, "delivery_id", batch[i].ID, "cause", r.Reason)
		} else {
			applied++
		}
	}
	return applied, a.deliveries.inbox.MarkApplied(ctx, batch, receipts)
}

func (a *Drain) startWorkflows(ctx context.Context) (int, error) {
	applied, err := a.deliveries.inbox.Unstarted(ctx, startChunk)
	if err != nil || len(applied) == 0 {
		return 0, err
	}
	limited, cancel := context.WithTimeout(ctx, startTime)
	defer cancel()
	errs := make([]error, len(applied))
	var group errgroup.Group
	group.SetLimit(startsAtOnce)
	for i, d := range applied {
		group.Go(func() error {
			errs[i] = a.temporal.StartStored(limited, Stored(d.Account, d.ID, d.ReceivedAt, d.BodyHash), d.Label)
			return nil
		})
	}
	_ = group.Wait()
	var started, failed []inbox.Applied
	for i, d := range applied {
		if errs[i] == nil {
			started = append(started, d)
			continue
		}
		failed = append(failed, d)
		a.startLog.Warn("cannot start the workflows of some deliveries; they wait in the inbox", "account", d.Account, "delivery_id", d.ID, "cause", errs[i])
	}
	return len(started), a.deliveries.inbox.MarkStarted(ctx, started, failed...)
}
