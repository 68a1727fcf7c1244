package store

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

// StoppedRun is a run of a delivery's workflow that ended without success.
type StoppedRun struct {
	RunID      string    `json:"run_id"`
	Account    string    `json:"account"` // empty if its input was no delivery
	DeliveryID string    `json:"delivery_id"`
	ProductID  string    `json:"product_id"` // empty if its body names none
	StoppedAt  time.Time `json:"stopped_at"`
}

// UnrecordedRuns returns those of the run IDs that RecordStopped has not had.
func (s *Store) UnrecordedRuns(ctx context.Context, runIDs []string) ([]string, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT id FROM unnest($1::text[]) AS id WHERE NOT EXISTS (SELECT FROM joor.stopped_deliveries WHERE run_id = id)`, runIDs)
	unrecorded, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return nil, fmt.Errorf("read joor.stopped_deliveries: %w", err)
	}
	return unrecorded, nil
}

// RecordStopped stores runs, and puts a run's product in doubt if the ledger
// lacks its delivery. A run that is stored already changes nothing.
func (s *Store) RecordStopped(ctx context.Context, runs []StoppedRun) error {
	if len(runs) == 0 {
		return nil
	}
	_, err := s.pool.Exec(ctx, `
		WITH runs AS (
			SELECT * FROM json_to_recordset($1::json) AS r (run_id text, account text, delivery_id text, product_id text, stopped_at timestamptz)
		), added AS (
			INSERT INTO joor.stopped_deliveries SELECT run_id, account, delivery_id, stopped_at FROM runs
			ORDER BY run_id -- the same lock order in every process
			ON CONFLICT DO NOTHING RETURNING run_id)
		INSERT INTO joor.unwritten AS old (account, product_id, since)
		SELECT account, product_id, max(stopped_at) FROM runs AS stopped
		WHERE run_id IN (SELECT run_id FROM added) AND product_id <> '' AND `+notInLedger+`
		GROUP BY 1, 2 ORDER BY 1, 2
		ON CONFLICT (account, product_id) DO UPDATE SET since = greatest(old.since, excluded.since)`, runs)
	if err != nil {
		return fmt.Errorf("record stopped deliveries: %w", err)
	}
	return nil
}

const notInLedger = `NOT EXISTS (SELECT FROM joor.ledger WHERE account = stopped.account AND delivery_id = stopped.delivery_id)`

// StoppedRetention is how long a stopped run is kept. It is well short of
// LedgerRetention, so the ledger still knows whether its delivery was applied.
const StoppedRetention = 60 * 24 * time.Hour

// PruneStopped forgets the runs that are older than StoppedRetention.
func (s *Store) PruneStopped(ctx context.Context, now time.Time) error {
	_, err := s.prune(ctx, "joor.stopped_deliveries", `DELETE FROM joor.stopped_deliveries WHERE stopped_at < $1`, now.Add(-StoppedRetention))
	return err
}
