package store

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// CountLimit is where counts of deliveries stop. Each reads a partial index
// in order, so it costs the same however many finished rows lie beside it.
const CountLimit = 100_000

// Queue is the deliveries that wait for one step.
type Queue struct {
	Deliveries int     `json:"deliveries"`
	AgeSeconds float64 `json:"age_seconds"` // since the first in line arrived; 0 if there is none
}

// Backlog is the inbox's unfinished work, for all accounts together.
type Backlog struct {
	Unapplied        Queue `json:"unapplied"`         // not in the mirror yet
	AwaitingWorkflow Queue `json:"awaiting_workflow"` // in the mirror, but not in the Temporal UI yet
}

// Backlog measures what is pending.
func (in *Inbox) Backlog(ctx context.Context) (b Backlog, err error) {
	if b.Unapplied, err = in.measure(ctx, `applied_at IS NULL`); err != nil {
		return b, err
	}
	b.AwaitingWorkflow, err = in.measure(ctx, `applied_at IS NOT NULL AND NOT started`)
	return b, err
}

func (in *Inbox) measure(ctx context.Context, condition string) (q Queue, err error) {
	err = in.pool.QueryRow(ctx, `
		SELECT count(*), greatest(extract(epoch FROM now() - min(received_at)), 0)::float8
		FROM (SELECT received_at FROM joor.inbox WHERE `+condition+` ORDER BY seq LIMIT $1) AS waiting`,
		CountLimit).Scan(&q.Deliveries, &q.AgeSeconds)
	if hasCode(err, undefinedTable) {
		return q, errors.New("the inbox has no table yet: run joorsync migrate")
	} else if err != nil {
		return q, fmt.Errorf("measure the inbox: %w", err)
	}
	return q, nil
}

// Failures sums up the deliveries whose bodies could not be applied.
type Failures struct {
	Deliveries int        `json:"deliveries"`
	LastAt     *time.Time `json:"last_at"` // when the latest one failed; nil if there is none
}

// Failures counts an account's failed deliveries. One that a replay has since
// applied is not among them.
func (s *Store) Failures(ctx context.Context, account string) (f Failures, err error) {
	err = s.pool.QueryRow(ctx, `
		SELECT count(*), max(applied_at)
		FROM (SELECT applied_at FROM joor.ledger WHERE outcome = 'failed' AND account = $1
		      ORDER BY received_at DESC LIMIT $2) AS failed`,
		account, CountLimit).Scan(&f.Deliveries, &f.LastAt)
	if err != nil {
		return f, fmt.Errorf("count the failed deliveries of account %s: %w", account, err)
	}
	return f, nil
}

// DiscrepancyLimit is where OpenDiscrepancies stops. It is below CountLimit
// because each one is checked against its product.
const DiscrepancyLimit = 10_000

// OpenDiscrepancies counts an account's rows in joor.discrepancies.
func (s *Store) OpenDiscrepancies(ctx context.Context, account string) (open int, err error) {
	err = s.pool.QueryRow(ctx, `SELECT count(*) FROM (SELECT FROM joor.discrepancies WHERE account = $1 LIMIT $2) AS open`,
		account, DiscrepancyLimit).Scan(&open)
	if err != nil {
		return 0, fmt.Errorf("count the discrepancies of account %s: %w", account, err)
	}
	return open, nil
}
