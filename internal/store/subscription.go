package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

// calmPeriod is how long a subscription must stay active after a resume for
// the next suspension to count as a new matter. It is several times the 36
// minutes in which JOOR gives up on a delivery.
const calmPeriod = 2 * time.Hour

// Subscription is what the monitor knows of an account. A nil field is unknown,
// or has not happened.
type Subscription struct {
	Account        string     `json:"account"`
	WatchedSince   time.Time  `json:"watched_since"`
	Status         string     `json:"status"` // JOOR's word
	State          string     `json:"state"`  // active, suspended or other; empty before the first check
	StateSince     *time.Time `json:"state_since"`
	Expired24h     *int       `json:"expired_24h"`
	CheckedAt      *time.Time `json:"checked_at"`       // the last check that read both status and count
	ResyncWantedAt *time.Time `json:"resync_wanted_at"` // the last new expiry, or advice to resync
	ResumedAt      *time.Time `json:"resumed_at"`
	Relapses       int        `json:"relapses"`   // suspensions in a row that came soon after a resume
	BlockedBy      string     `json:"blocked_by"` // why a suspended subscription is not resumed yet
}

// The last resume is no relapse unless the subscription is suspended again.
const subscriptionColumns = `
	account, watched_since, status, state, state_since, expired_24h, checked_at, resync_wanted_at, resumed_at,
	greatest(resumes - (state <> 'suspended' OR state_since < resumed_at)::int, 0), blocked_by`

// Subscription returns what is known of an account. Before the monitor's first
// run that is only its name.
func (s *Store) Subscription(ctx context.Context, account string) (Subscription, error) {
	sub, err := s.oneSubscription(ctx, `SELECT `+subscriptionColumns+` FROM joor.subscriptions WHERE account = $1`, account)
	if errors.Is(err, pgx.ErrNoRows) {
		return Subscription{Account: account}, nil
	}
	return sub, err
}

// WatchSubscription is Subscription, but starts the account's record if need be.
func (s *Store) WatchSubscription(ctx context.Context, account string) (Subscription, error) {
	return s.oneSubscription(ctx, `
		INSERT INTO joor.subscriptions (account) VALUES ($1)
		ON CONFLICT (account) DO UPDATE SET account = excluded.account
		RETURNING `+subscriptionColumns, account)
}

// SubscriptionCheck is what one look at a subscription found.
type SubscriptionCheck struct {
	Status, State string
	Expired24h    *int // nil if it could not be read
}

// RecordSubscriptionCheck stores a check that began when WatchSubscription
// returned before. One that a resume has overtaken is dropped: its "suspended"
// would pass for a relapse.
//
// Two findings ask for a resync: a count of expired deliveries that has risen,
// whether or not JOOR lists their IDs, and a subscription that someone else
// made active again, since we did not hear JOOR's advice.
func (s *Store) RecordSubscriptionCheck(ctx context.Context, before Subscription, check SubscriptionCheck) (Subscription, error) {
	after, err := s.oneSubscription(ctx, `
		UPDATE joor.subscriptions SET
			status = $2, state = $3,
			state_since = CASE
				WHEN state <> $3 THEN now()
				WHEN state = 'suspended' AND state_since < resumed_at THEN now() -- suspended anew
				ELSE state_since END,
			expired_24h = coalesce($4, expired_24h),
			checked_at = CASE WHEN $4::int IS NULL THEN checked_at ELSE now() END,
			resync_wanted_at = CASE
				WHEN $4 > coalesce(expired_24h, 0) THEN now()
				WHEN $3 = 'active' AND state IN ('suspended', 'other') AND state_since > coalesce(resumed_at, '-infinity') THEN now()
				ELSE resync_wanted_at END,
			resumes = CASE WHEN state = 'active' AND state_since < now() - $5::interval THEN 0 ELSE resumes END,
			blocked_by = CASE WHEN $3 = 'suspended' THEN blocked_by ELSE '' END
		WHERE account = $1 AND resumed_at IS NOT DISTINCT FROM $6
		RETURNING `+subscriptionColumns,
		before.Account, check.Status, check.State, check.Expired24h, calmPeriod, before.ResumedAt)
	if errors.Is(err, pgx.ErrNoRows) {
		return s.Subscription(ctx, before.Account)
	}
	return after, err
}

// RecordResume notes that JOOR took a resume, and whether it calls for a
// resync. A second call counts only if a suspension was seen in between.
func (s *Store) RecordResume(ctx context.Context, account string, resync bool) error {
	_, err := s.oneSubscription(ctx, `
		UPDATE joor.subscriptions SET
			resumes = resumes + (resumed_at IS NULL OR (state = 'suspended' AND state_since > resumed_at))::int,
			resumed_at = now(), blocked_by = '',
			resync_wanted_at = CASE WHEN $2 THEN now() ELSE resync_wanted_at END
		WHERE account = $1
		RETURNING `+subscriptionColumns, account, resync)
	return err
}

// RecordResumeBlocked says why a suspended subscription is not being resumed.
func (s *Store) RecordResumeBlocked(ctx context.Context, account, reason string) error {
	_, err := s.pool.Exec(ctx, `
		UPDATE joor.subscriptions SET blocked_by = $2 WHERE account = $1 AND state = 'suspended'`, account, reason)
	if err != nil {
		return fmt.Errorf("subscription of account %s: %w", account, err)
	}
	return nil
}

func (s *Store) oneSubscription(ctx context.Context, query, account string, args ...any) (Subscription, error) {
	rows, _ := s.pool.Query(ctx, query, append([]any{account}, args...)...)
	sub, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[Subscription])
	if err != nil {
		return sub, fmt.Errorf("subscription of account %s: %w", account, err)
	}
	return sub, nil
}
