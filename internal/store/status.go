package store

import (
	"context"
	"errors"
	"fmt"
	"strconv"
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

// Missed is some deliveries whose changes the mirror lacks.
type Missed struct {
	Deliveries int        `json:"deliveries"`
	FirstAt    *time.Time `json:"first_at"` // nil if there are none
	LastAt     *time.Time `json:"last_at"`
}

// Unrepaired is the deliveries that were acknowledged and will not be applied, by cause.
type Unrepaired struct {
	Failed  Missed `json:"failed"`  // the body cannot be applied
	Dropped Missed `json:"dropped"` // the ID had been used for another event
	Stopped Missed `json:"stopped"` // the workflow ended first
}

// Unrepaired sums up what an account has missed since its last complete
// reconciliation began, or ever if completeAt is nil.
func (s *Store) Unrepaired(ctx context.Context, account string, completeAt *time.Time) (u Unrepaired, err error) {
	const uncovered = ` > coalesce($2::timestamptz, '-infinity')`
	for missed, times := range map[*Missed]string{
		&u.Failed:  `SELECT applied_at FROM joor.ledger WHERE account = $1 AND outcome = 'failed' AND received_at` + uncovered,
		&u.Dropped: `SELECT received_at FROM joor.dropped_events WHERE account = $1 AND received_at` + uncovered,
		&u.Stopped: `SELECT min(stopped_at) FROM joor.stopped_deliveries AS stopped
			WHERE account = $1 AND stopped_at` + uncovered + ` AND ` + notInLedger + ` GROUP BY delivery_id`,
	} {
		err = s.pool.QueryRow(ctx, `SELECT count(*), min(at), max(at) FROM (`+times+` LIMIT $3) AS missed (at)`,
			account, completeAt, CountLimit).Scan(&missed.Deliveries, &missed.FirstAt, &missed.LastAt)
		if err != nil {
			return u, fmt.Errorf("count the unrepaired deliveries of account %s: %w", account, err)
		}
	}
	return u, nil
}

// DiscrepancyLimit is where OpenDiscrepancies stops. It is below CountLimit
// because each one is checked against its product.
const DiscrepancyLimit = 10_000

// OpenDiscrepancies counts an account's rows in joor.discrepancies, and tells
// when the oldest that it counted was opened.
func (s *Store) OpenDiscrepancies(ctx context.Context, account string) (open int, since *time.Time, err error) {
	err = s.pool.QueryRow(ctx, `
		SELECT count(*), min(opened_at) FROM (SELECT opened_at FROM joor.discrepancies WHERE account = $1 LIMIT $2) AS open`,
		account, DiscrepancyLimit).Scan(&open, &since)
	if err != nil {
		return 0, nil, fmt.Errorf("count the discrepancies of account %s: %w", account, err)
	}
	return open, since, nil
}

// ReadOnly reports whether the database refuses writes, as a standby does.
func (d *database) ReadOnly(ctx context.Context) (readOnly bool, err error) {
	err = d.pool.QueryRow(ctx, `SELECT current_setting('transaction_read_only')::boolean`).Scan(&readOnly)
	return readOnly, err
}

// CountText prints a count that stopped at a limit.
func CountText(n, limit int) string {
	if n >= limit {
		return strconv.Itoa(limit) + " or more"
	}
	return strconv.Itoa(n)
}
