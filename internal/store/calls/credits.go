// Package calls keeps what all workers must know about calls to JOOR's API: the
// credits that they have spent, and the errors that came back.
package calls

import (
	"context"
	"time"

	"joorsync/internal/store"

	"github.com/jackc/pgx/v5"
)

// Store is joor.api_credits, joor.api_holds and joor.sync_errors.
type Store struct{ DB *store.DB }

// Charge asks for API credits.
type Charge struct {
	Account      string
	Purpose      string
	Credits      int
	Window       time.Duration // how long spent credits count
	Limit        int           // on all that the account has spent in the window
	PurposeLimit int           // on what it has spent for this purpose
}

// SpendCredits takes the credits, or takes none and returns how long it will
// be until enough have lapsed. The window slides, so the limits hold in any of
// JOOR's fixed windows, wherever that began. Only the database's clock counts.
func (s *Store) SpendCredits(ctx context.Context, c Charge) (wait time.Duration, err error) {
	// A batch is one transaction. The lock has a statement of its own, so that
	// the later ones see what its last holder spent.
	var batch pgx.Batch
	batch.Queue(`SELECT pg_advisory_xact_lock(hashtextextended('joor.api_credits/' || $1::text, 0))`, c.Account)
	batch.Queue(`DELETE FROM joor.api_credits WHERE account = $1 AND lapses_at <= clock_timestamp()`, c.Account)
	batch.Queue(`
		WITH counting AS ( -- what still counts just before each row lapses
			SELECT lapses_at,
			       sum(credits) OVER later AS total,
			       sum(credits) FILTER (WHERE purpose = $2) OVER later AS own
			FROM joor.api_credits WHERE account = $1
			WINDOW later AS (ORDER BY lapses_at DESC)
		), blocked AS (
			SELECT greatest(
				(SELECT max(lapses_at) FROM counting WHERE total + $3::int > $4::int OR own + $3::int > $5::int),
				(SELECT ends_at FROM joor.api_holds WHERE account = $1)
			) - clock_timestamp() AS wait
		), spent AS (
			INSERT INTO joor.api_credits (account, lapses_at, purpose, credits)
			SELECT $1, clock_timestamp() + $6::interval, $2, $3 FROM blocked WHERE wait IS NULL OR wait <= '0'
		)
		SELECT greatest(wait, '0') FROM blocked`,
		c.Account, c.Purpose, c.Credits, c.Limit, c.PurposeLimit, c.Window,
	).QueryRow(func(row pgx.Row) error { return row.Scan(&wait) })
	err = s.DB.SendBatch(ctx, &batch).Close()
	return wait, store.Wrap(err, "spend API credits of account %s", c.Account)
}

// HoldCredits makes SpendCredits refuse an account for a while.
func (s *Store) HoldCredits(ctx context.Context, account string, wait time.Duration) error {
	_, err := s.DB.Exec(ctx, `
		INSERT INTO joor.api_holds AS held (account, ends_at) VALUES ($1, now() + $2::interval)
		ON CONFLICT (account) DO UPDATE SET ends_at = greatest(held.ends_at, excluded.ends_at)`, account, wait)
	return store.Wrap(err, "hold the API credits of account %s", account)
}

// CreditsSpent returns the credits that count against an account's budget now.
func (s *Store) CreditsSpent(ctx context.Context, account string) (credits int, err error) {
	err = s.DB.QueryRow(ctx, `
		SELECT coalesce(sum(credits), 0) FROM joor.api_credits WHERE account = $1 AND lapses_at > now()`,
		account).Scan(&credits)
	return credits, store.Wrap(err, "read the API credits of account %s", account)
}
