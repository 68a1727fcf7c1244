package activities

import (
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"joorsync/internal/catalog"
	"joorsync/internal/store"
)

// Label is what the UI shows of a delivery beside its ID.
type Label struct{ ProductID, Headline string }

// Starter is the drain's way to the workflows of deliveries.
type Starter interface {
	// StartStored starts that of a delivery whose body PostgreSQL holds. One that exists is no error.
	StartStored(ctx context.Context, d Delivery, label Label) error
	// Waiting reads the deliveries of those that are open.
	Waiting(ctx context.Context) iter.Seq2[[]catalog.Delivery, error]
}

// Drain works off a backlog, in the inbox or in Temporal.
type Drain struct {
	deliveries *Deliveries
	starter    Starter

	busyLog, startLog rate.Sometimes
}

// NewDrain returns the activity.
func NewDrain(deliveries *Deliveries, starter Starter) *Drain {
	const logEvery = 10 * time.Second
	return &Drain{
		deliveries: deliveries, starter: starter,
		busyLog: rate.Sometimes{Interval: logEvery}, startLog: rate.Sometimes{Interval: logEvery},
	}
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
	startTime              = 20 * time.Second // for a chunk; nothing is applied meanwhile
)

// WorkOffInbox applies what waits in the inbox and, whenever that has caught
// up, starts some of those deliveries' workflows. Both steps are idempotent
// and are marked in the inbox afterwards, so a second run loses and doubles nothing.
// A row that cannot take its step is postponed, and the rest go on.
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
	for batch, err := range a.deliveries.inbox.Unapplied(ctx) {
		if err != nil {
			return applied, err
		}
		n, err := a.applyBatch(ctx, batch)
		if applied += n; err != nil || time.Now().After(deadline) || stopping(ctx) {
			return applied, err
		}
	}
	return applied, nil
}

func (a *Drain) applyBatch(ctx context.Context, batch []catalog.Delivery) (applied int, err error) {
	inbox := a.deliveries.inbox
	receipts, err := a.deliveries.apply(ctx, batch)
	if errors.Is(err, context.DeadlineExceeded) { // one row may be the cause, and postponing parts it from the rest
		receipts = slices.Repeat([]store.Receipt{{Busy: true, Result: catalog.Result{Reason: err.Error()}}}, len(batch))
	} else if err != nil {
		return 0, err
	}
	for _, r := range receipts {
		if !r.Busy {
			applied++
		}
	}
	if i := slices.IndexFunc(receipts, func(r store.Receipt) bool { return r.Busy }); i >= 0 {
		a.busyLog.Do(func() {
			a.deliveries.log.Warn("the mirror cannot take some deliveries yet; they wait in the inbox",
				"account", batch[i].Account, "delivery_id", batch[i].ID, "cause", receipts[i].Reason)
		})
	}
	return applied, inbox.MarkApplied(ctx, batch, receipts)
}

func (a *Drain) startWorkflows(ctx context.Context) (int, error) {
	inbox := a.deliveries.inbox
	drained, err := inbox.Unstarted(ctx, startChunk)
	if err != nil || len(drained) == 0 {
		return 0, err
	}
	bounded, cancel := context.WithTimeout(ctx, startTime)
	defer cancel()
	errs := make([]error, len(drained))
	var lanes errgroup.Group
	lanes.SetLimit(startLanes)
	for i, d := range drained {
		lanes.Go(func() error {
			errs[i] = a.start(bounded, d)
			return nil
		})
	}
	_ = lanes.Wait()

	var started, failed []store.Drained
	for i, d := range drained {
		if errs[i] == nil {
			started = append(started, d)
			continue
		}
		failed = append(failed, d)
		a.startLog.Do(func() {
			a.deliveries.log.Warn("cannot start the workflows of some deliveries; they wait in the inbox",
				"account", d.Account, "delivery_id", d.ID, "cause", errs[i])
		})
	}
	return len(started), inbox.MarkStarted(ctx, started, failed...)
}

func (a *Drain) start(ctx context.Context, d store.Drained) error {
	return a.starter.StartStored(ctx,
		Stored(d.Account, d.ID, d.ReceivedAt, d.BodyHash),
		Label{ProductID: d.ProductID, Headline: d.Headline})
}
