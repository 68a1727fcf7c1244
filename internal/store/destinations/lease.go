package destinations

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"joorsync/internal/store"
)

// Lease is the right to send to a destination. One holder has it at a time.
type Lease struct {
	Destination int64
	Holder      string
}

// Take takes the lease for some time, and reports false if another holder has it.
// Whatever an earlier holder was sending then counts as unanswered.
func (s *Store) Take(ctx context.Context, l Lease, d time.Duration) (taken bool, err error) {
	err = s.transact(ctx, func(tx pgx.Tx) error {
		n, err := store.Affected(tx.Exec(ctx, `
			UPDATE joor.destinations SET lease = $2, lease_until = clock_timestamp() + $3 WHERE id = $1 AND lease_until <= now()`, l.Destination, l.Holder, d))
		if taken = n > 0; !taken {
			return err
		}
		return recordUnanswered(ctx, tx, l.Destination)
	})
	return taken && err == nil, store.Wrap(err, "take the right to send to a destination")
}

// Extend keeps the lease for some time from now, and reports false if it has been lost.
func (s *Store) Extend(ctx context.Context, l Lease, d time.Duration) (bool, error) {
	n, err := store.Affected(s.DB.Exec(ctx, `
		UPDATE joor.destinations SET lease_until = clock_timestamp() + $3 WHERE id = $1 AND lease = $2`, l.Destination, l.Holder, d))
	return n > 0, store.Wrap(err, "keep the right to send to a destination")
}

// Release gives the lease up, and says when the holder's workflow will ask for it again: zero if never.
func (s *Store) Release(ctx context.Context, l Lease, again time.Time) error {
	_, err := s.DB.Exec(ctx, `
		UPDATE joor.destinations SET lease = NULL, lease_until = 'epoch', expected_at = coalesce($3::timestamptz, 'epoch')
		WHERE id = $1 AND lease = $2`, l.Destination, l.Holder, store.OrNull(again))
	return store.Wrap(err, "give up the right to send to a destination")
}
