package app

import (
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/sync/errgroup"

	"joorsync/internal/logs"
	"joorsync/internal/store"
)

// awaitBackEnds waits for what a worker cannot do without: a migrated mirror,
// the accounts stored there, and Temporal. The inbox may come later.
func (p *process) awaitBackEnds(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		return p.await(ctx, "the mirror", func(ctx context.Context) (err error) {
			if err := p.mirror.Migrate(ctx); err != nil {
				return err
			}
			if p.fingerprint, err = p.mirror.Feed.Fingerprint(ctx); err != nil {
				return err
			}
			return p.accounts.Refresh(ctx)
		})
	})
	group.Go(func() error {
		return p.await(ctx, "Temporal", func(ctx context.Context) error {
			ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
			defer cancel()
			return p.temporal.Ping(ctx)
		})
	})
	return group.Wait()
}

// await retries until a back end is ready. It gives up only on what waiting will
// not help: a database that cannot work, or a schema from a later build.
func (p *process) await(ctx context.Context, what string, ready func(context.Context) error) error {
	log := logs.Throttle(p.Log, 1, time.Minute)
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := ready(ctx)
		if _, unusable := errors.AsType[*store.UnusableError](err); unusable || errors.Is(err, store.ErrNewerSchema) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	},
		backoff.WithBackOff(&backoff.ExponentialBackOff{InitialInterval: 100 * time.Millisecond, Multiplier: 2, MaxInterval: 2 * time.Second}),
		backoff.WithMaxElapsedTime(0),
		backoff.WithNotify(func(err error, _ time.Duration) { log.Warn("waiting for "+what, "cause", err) }))
	if err == nil {
		p.Log.Info("connected to " + what)
	}
	return err
}
