package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"joorsync/internal/joorsim"
	"joorsync/internal/pimsim"
)

// destinationLag sends 50 deliveries a second, and times each from when it was due until the receiver has its change.
func destinationLag(ctx context.Context, b *bench) error {
	w := newWorkload(b.seed, b.scaled(1500))
	return withRig(ctx, func(r *rig) error {
		receiver := newReceiver()
		defer receiver.Close()
		secret, err := r.addDestination(ctx, receiver.URL, "{}")
		if err != nil {
			return err
		}
		p, err := joorsync(ctx, r)
		if err != nil {
			return err
		}
		due := map[string]time.Time{}
		err = atFiftyASecond(w, func(d joorsim.Delivery, at time.Time) func() error {
			if due[d.ID].IsZero() { // a repeat changes nothing
				due[d.ID] = at
			}
			return func() error { return deliver(ctx, p, d) }
		})
		if err != nil {
			return err
		}
		lags, err := r.lagsToReceiver(ctx, w, receiver, secret, due)
		if err != nil {
			return err
		}
		b.record("destination_p50_ms", quantile(lags, .5))
		b.record("destination_p99_ms", quantile(lags, .99))
		b.record("destination_max_ms", quantile(lags, 1))
		return nil
	})
}

// lagsToReceiver times each change until the first request that has it, since changes may be merged.
func (r *rig) lagsToReceiver(ctx context.Context, w workload, receiver *receiver, secret string, due map[string]time.Time) (lags []time.Duration, _ error) {
	if err := r.check(ctx, w); err != nil {
		return nil, err
	}
	time.Sleep(2 * time.Second) // the check below fails if that was not enough
	requests, _ := receiver.await(ctx, 0)
	events, err := r.checkReceived(ctx, requests, secret)
	if err != nil {
		return nil, err
	}
	rows, _ := r.db.Query(ctx, `SELECT DISTINCT product_id, seq, source_id FROM joor.history`)
	defer rows.Close()
	for rows.Next() {
		var (
			product, delivery string
			seq               int64
		)
		if err := rows.Scan(&product, &seq, &delivery); err != nil {
			return nil, err
		}
		i := slices.IndexFunc(events, func(e pimsim.Event) bool { return e.Data.ProductID == product && e.Data.Seq >= seq })
		if i < 0 {
			return nil, fmt.Errorf("the receiver was not sent change %d of product %s", seq, product)
		}
		lags = append(lags, requests[i].at.Sub(due[delivery]))
	}
	return lags, rows.Err()
}
