package main

import (
	"context"
	"errors"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"joorsync/internal/joorsim"
)

// fresh sends 50 deliveries a second, however slow the answers are, and times each
// from when it was due until another connection can see it in the mirror.
func fresh(ctx context.Context, b *bench) error {
	w := newWorkload(b.seed, b.scaled(1000))
	return withRig(ctx, func(r *rig) error {
		p, err := joorsync(ctx, r)
		if err != nil {
			return err
		}
		lags := map[string]*time.Duration{}
		err = atFiftyASecond(w, func(d joorsim.Delivery, due time.Time) func() error {
			lag := new(time.Duration)
			if lags[d.ID] == nil { // a repeat does not count: it is in the mirror before it is sent
				lags[d.ID] = lag
			}
			return func() error {
				err := r.deliverAndWatch(ctx, p, d)
				*lag = time.Since(due)
				return err
			}
		})
		if err != nil {
			return err
		}
		var counted []time.Duration
		for _, lag := range lags {
			counted = append(counted, *lag)
		}
		b.record("fresh_p50_ms", quantile(counted, .5))
		b.record("fresh_p99_ms", quantile(counted, .99))
		return r.check(ctx, w)
	})
}

// atFiftyASecond calls prepare when each delivery is due, and runs what that returns without waiting for the ones before.
func atFiftyASecond(w workload, prepare func(d joorsim.Delivery, due time.Time) func() error) error {
	var senders errgroup.Group
	began := time.Now()
	for i, d := range w.deliveries {
		due := began.Add(time.Duration(i) * time.Second / 50)
		time.Sleep(time.Until(due))
		senders.Go(prepare(d, due))
	}
	return senders.Wait()
}

func deliver(ctx context.Context, p *process, d joorsim.Delivery) error {
	if answer := joorsim.Post(ctx, p.webhookURL, d); !answer.Accepted() {
		return errors.New(answer.Text)
	}
	return nil
}

func (r *rig) deliverAndWatch(ctx context.Context, p *process, d joorsim.Delivery) error {
	if err := deliver(ctx, p, d); err != nil {
		return err
	}
	for visible := false; !visible; {
		time.Sleep(time.Millisecond)
		const query = `SELECT EXISTS (SELECT FROM joor.deliveries WHERE account = 'default' AND delivery_id = $1)`
		if err := r.db.QueryRow(ctx, query, d.ID).Scan(&visible); err != nil {
			return err
		}
	}
	return nil
}

// outage sends 500 deliveries a second, and freezes Temporal for the second half.
func outage(ctx context.Context, b *bench) error {
	const perSecond = 500
	w := newWorkload(b.seed, b.scaled(20*perSecond))
	return withRig(ctx, func(r *rig) error {
		p, err := joorsync(ctx, r)
		if err != nil {
			return err
		}
		frozen := make(chan error, 1)
		time.AfterFunc(time.Duration(len(w.deliveries))*time.Second/perSecond/2, func() { frozen <- syscall.Kill(r.Pid(), syscall.SIGSTOP) })
		s, err := load{perSecond: perSecond}.send(ctx, p.webhookURL, w.deliveries)
		if err := errors.Join(err, <-frozen, syscall.Kill(r.Pid(), syscall.SIGCONT)); err != nil {
			return err
		}
		b.record("ack_p99_outage_ms", quantile(s.latencies, .99))
		b.record("ack_max_outage_ms", quantile(s.latencies, 1))
		return r.check(ctx, w)
	})
}
