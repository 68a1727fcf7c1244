// Package activities holds the I/O of every workflow, in a file of the same name.
package activities

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"golang.org/x/sync/semaphore"

	"joorsync/internal/catalog"
	"joorsync/internal/store"
	"joorsync/internal/store/deliveries"
	"joorsync/internal/store/inbox"
	"joorsync/internal/store/mirror"
)

// Deliveries applies webhooks to the mirror.
type Deliveries struct {
	mirror   *mirror.Store
	inbox    *inbox.Store
	log      *slog.Logger
	outcomes *prometheus.CounterVec
	lag      prometheus.Histogram
	Retries  *RetryBrake
	fetching *semaphore.Weighted // one stored body at a time, since each may be of the largest size
}

// NewDeliveries returns the activities, and registers their metrics.
func NewDeliveries(mirror *mirror.Store, inbox *inbox.Store, log *slog.Logger, metrics prometheus.Registerer) *Deliveries {
	return &Deliveries{
		mirror: mirror, inbox: inbox, log: log, fetching: semaphore.NewWeighted(1), Retries: newRetryBrake(),
		outcomes: promauto.With(metrics).NewCounterVec(prometheus.CounterOpts{
			Name: "joorsync_deliveries_total",
			Help: "Deliveries that the mirror has taken, by outcome. Repeats are not counted.",
		}, []string{"account", "outcome"}),
		lag: promauto.With(metrics).NewHistogram(prometheus.HistogramOpts{
			Name:    "joorsync_arrival_to_mirror_seconds",
			Help:    "Time from a delivery's arrival to its commit in the mirror.",
			Buckets: []float64{.005, .01, .025, .05, .1, .25, 1, 5, 30, 300, 3600},
		}),
	}
}

// ApplyToMirror applies one delivery. A body that cannot be applied is a result, not an
// error. Safe to call twice: the second call returns the first's result, marked as a repeat.
func (a *Deliveries) ApplyToMirror(ctx context.Context, in Delivery) (catalog.Result, error) {
	d, inline := in.Unpack()
	if err := in.check(d); err != nil {
		return catalog.Result{}, Final(err)
	} else if inline {
		return a.applyOne(ctx, d)
	}
	entry, err := a.mirror.Deliveries.Entry(ctx, d.Account, d.ID)
	if err != nil {
		a.Retries.note(nil, err)
		return catalog.Result{}, err
	}
	if entry != nil && entry.Outcome != catalog.OutcomeFailed {
		a.Retries.note([]deliveries.Receipt{{Result: entry.Result}}, nil)
		return entry.Repeated(entry.AppliedAt), nil
	}

	defer keepAlive(ctx)()
	if err := a.fetching.Acquire(ctx, 1); err != nil {
		return catalog.Result{}, err
	}
	defer a.fetching.Release(1)
	if d, err = FindBody(ctx, a.mirror, a.inbox, d.Account, d.ID); errors.Is(err, store.ErrNotFound) {
		return catalog.Result{}, Final(err)
	} else if err != nil {
		return catalog.Result{}, err
	}
	return a.applyOne(ctx, d)
}

func (a *Deliveries) applyOne(ctx context.Context, d catalog.Delivery) (catalog.Result, error) {
	receipts, err := a.apply(ctx, []catalog.Delivery{d})
	if err != nil {
		return catalog.Result{}, err
	}
	if receipts[0].Postponed {
		return catalog.Result{}, errors.New(receipts[0].Reason)
	}
	return receipts[0].Result, nil
}

// FindBody fetches a delivery from the ledger or else the inbox. If neither
// has its body, the error wraps store.ErrNotFound.
func FindBody(ctx context.Context, mirror *mirror.Store, inbox *inbox.Store, account, id string) (catalog.Delivery, error) {
	d, err := mirror.Deliveries.Get(ctx, account, id)
	if errors.Is(err, store.ErrNotFound) {
		d, err = inbox.Get(ctx, account, id)
	}
	if errors.Is(err, store.ErrNotFound) {
		return d, fmt.Errorf("body of delivery %q %w in the ledger or the inbox; a reconciliation repairs its product", id, err)
	}
	return d, err
}

// apply writes a batch to the mirror, and logs and counts the outcomes.
func (a *Deliveries) apply(ctx context.Context, batch []catalog.Delivery) ([]deliveries.Receipt, error) {
	receipts, err := a.mirror.Deliveries.Apply(ctx, batch)
	a.Retries.note(receipts, err)
	now := time.Now()
	for i, r := range receipts {
		if r.Repeat || r.Postponed {
			continue
		}
		d := batch[i]
		a.outcomes.WithLabelValues(d.Account, string(r.Outcome)).Inc()
		a.lag.Observe(now.Sub(d.ReceivedAt).Seconds())
		switch {
		case r.Outcome == catalog.OutcomeFailed:
			a.log.Error("a delivery cannot be applied", "account", d.Account, "delivery_id", d.ID, "cause", r.Reason)
		case r.Outcome == catalog.OutcomeDropped:
			a.log.Error("an event is dropped", "account", d.Account, "delivery_id", d.ID, "product_id", r.ProductID, "cause", r.Reason)
		case len(r.UnknownSections) > 0:
			a.log.Warn("a delivery names unknown sections, so its product will be re-walked",
				"account", d.Account, "delivery_id", d.ID, "product_id", r.ProductID, "sections", r.UnknownSections)
		case len(r.Warnings) > 0:
			a.log.Warn("a delivery was not applied as it was sent, so its product will be re-walked",
				"account", d.Account, "delivery_id", d.ID, "product_id", r.ProductID, "warnings", r.Warnings)
		}
	}
	return receipts, err
}
