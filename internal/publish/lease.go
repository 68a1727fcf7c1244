package publish

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"sync/atomic"
	"time"

	"joorsync/internal/store/destinations"
)

const (
	leaseTime = 8 * time.Second
	// safeTime is how long the holder relies on a lease. The rest lets its requests end before another's begin.
	safeTime  = 6 * time.Second
	renewPace = time.Second
)

var errLeaseLost = errors.New("the mirror has not confirmed that this worker may go on sending")

// lease keeps the right to send to a destination. Temporal alone cannot: it starts an
// activity again while the worker that it has lost touch with may still be running it.
type lease struct {
	destinations.Lease
	store     *destinations.Store
	ctx       context.Context // ends if the lease is lost
	end       context.CancelCauseFunc
	safeUntil atomic.Pointer[time.Time]
	renewing  chan struct{}
}

// takeLease returns nil if another holder has it.
func takeLease(ctx context.Context, store *destinations.Store, destination int64) (*lease, error) {
	l := &lease{Lease: destinations.Lease{Destination: destination, Holder: rand.Text()}, store: store, renewing: make(chan struct{})}
	l.safeUntil.Store(new(time.Now().Add(safeTime)))
	if taken, err := l.ask(ctx, store.Take); !taken {
		return nil, err
	}
	l.ctx, l.end = context.WithCancelCause(ctx)
	go l.renew()
	return l, nil
}

func (l *lease) ask(ctx context.Context, hold func(context.Context, destinations.Lease, time.Duration) (bool, error)) (bool, error) {
	asked := time.Now()
	// Cancelling a query would close its connection.
	ctx, cancel := context.WithDeadline(context.WithoutCancel(ctx), *l.safeUntil.Load())
	defer cancel()
	taken, err := hold(ctx, l.Lease, leaseTime)
	if taken {
		l.safeUntil.Store(new(asked.Add(safeTime)))
	}
	return taken, err
}

func (l *lease) renew() {
	defer close(l.renewing)
	for {
		select {
		case <-l.ctx.Done():
			return
		case <-time.After(renewPace):
		}
		if taken, err := l.ask(l.ctx, l.store.Extend); (!taken && err == nil) || !l.safe() {
			l.end(errLeaseLost)
		}
	}
}

// safe is asked before each request, since a process can be frozen past the end of its lease.
func (l *lease) safe() bool { return l.ctx.Err() == nil && time.Now().Before(*l.safeUntil.Load()) }

// release ends the lease. It takes the error of the work, and returns the one to report.
func (l *lease) release(failure error, again time.Time) error {
	if failure != nil {
		failure = cmp.Or(context.Cause(l.ctx), failure)
	}
	l.end(nil)
	<-l.renewing
	ctx, cancel := context.WithTimeout(context.WithoutCancel(l.ctx), time.Second)
	defer cancel()
	_ = l.store.Release(ctx, l.Lease, again) // or else it runs out
	return failure
}
