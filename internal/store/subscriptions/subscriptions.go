// Package subscriptions stores what the monitor learns from JOOR about each
// account's subscription. The rules are in package subscription.
package subscriptions

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"joorsync/internal/store"
	"joorsync/internal/subscription"
)

// Store is joor.subscriptions and joor.failed_deliveries.
type Store struct{ DB *store.DB }

const columns = `account, watched_since, status, state, state_since, expired_24h, checked_at, resync_wanted_at, resumed_at, resumes, blocked_by`

const selectRecord = `SELECT ` + columns + ` FROM joor.subscriptions WHERE account = $1`

// Get returns what is known of an account. Before the monitor's first run that is only its name.
func (s *Store) Get(ctx context.Context, account string) (subscription.Subscription, error) {
	return s.read(ctx, account, selectRecord)
}

// Watch is Get, but creates the account's record if it has none.
func (s *Store) Watch(ctx context.Context, account string) (subscription.Subscription, error) {
	return s.read(ctx, account, `
		INSERT INTO joor.subscriptions (account) VALUES ($1)
		ON CONFLICT (account) DO UPDATE SET account = excluded.account RETURNING `+columns)
}

// Update changes an account's record under its lock, and returns the result. now is
// the database's time, so workers' clocks do not matter. Without a record it changes nothing.
func (s *Store) Update(ctx context.Context, account string, change func(sub *subscription.Subscription, now time.Time)) (sub subscription.Subscription, err error) {
	err = pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		sub, err = store.One[subscription.Subscription](tx.Query(ctx, selectRecord+` FOR UPDATE`, account))
		if err != nil {
			return err
		}
		now, err := store.Value[time.Time](tx.Query(ctx, `SELECT clock_timestamp()`))
		if err != nil {
			return err
		}
		change(&sub, now)
		_, err = tx.Exec(ctx, `UPDATE joor.subscriptions SET (`+columns+`) = ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11) WHERE account = $1`,
			account, sub.WatchedSince, sub.Status, string(sub.State), sub.StateSince, sub.Expired24h, sub.CheckedAt,
			sub.ResyncWantedAt, sub.ResumedAt, sub.Resumes, sub.BlockedBy)
		return err
	})
	if errors.Is(err, store.ErrNotFound) {
		return subscription.Subscription{Account: account}, nil
	}
	return sub, store.Wrap(err, "subscription of account %s", account)
}

func (s *Store) read(ctx context.Context, account, query string) (subscription.Subscription, error) {
	sub, err := store.Optional[subscription.Subscription](s.DB.Query(ctx, query, account))
	return *cmp.Or(sub, &subscription.Subscription{Account: account}), store.Wrap(err, "subscription of account %s", account)
}
