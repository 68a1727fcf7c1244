package mirror

import (
	"cmp"
	"context"
	"errors"
	"time"

	"joorsync/internal/store"
	"joorsync/internal/store/runs"
)

// Each method here removes the rows that are too old at now, up to limit from each table, and counts them.

// PruneBodies drops raw bodies from the ledger. Those that failed stay as long as their rows.
func (s *Store) PruneBodies(ctx context.Context, now time.Time, limit int) (int, error) {
	n, err := store.Affected(s.Exec(ctx, `
		UPDATE joor.ledger SET body = NULL WHERE ctid = ANY (ARRAY(
			SELECT ctid FROM joor.ledger
			WHERE body IS NOT NULL AND received_at < $1 AND (outcome <> 'failed' OR received_at < $3)
			ORDER BY received_at LIMIT $2))`,
		now.Add(-store.BodyRetention), limit, now.Add(-store.LedgerRetention)))
	return n, store.Wrap(err, "prune bodies")
}

// PruneLedger forgets deliveries whose bodies are already gone, dropped events, and stopped workflows.
func (s *Store) PruneLedger(ctx context.Context, now time.Time, limit int) (int, error) {
	rows, rowsErr := s.DeleteOld(ctx, "joor.ledger", "received_at", now.Add(-store.LedgerRetention), limit, `body IS NULL`)
	dropped, droppedErr := s.DeleteOld(ctx, "joor.dropped_events", "received_at", now.Add(-store.BodyRetention), limit)
	stopped, stoppedErr := s.DeleteOld(ctx, "joor.stopped_deliveries", "stopped_at", now.Add(-store.StoppedRetention), limit)
	return rows + dropped + stopped, cmp.Or(rowsErr, droppedErr, stoppedErr)
}

// PruneChanges deletes the feed's oldest rows, and records the last seq that is gone.
func (s *Store) PruneChanges(ctx context.Context, now time.Time, limit int) (int, error) {
	n, err := store.Affected(s.Exec(ctx, `
		WITH horizon AS (
			UPDATE joor.changes_pruned SET through = greatest(through, (
				SELECT max(seq) FROM (SELECT seq, changed_at FROM joor.changes ORDER BY seq LIMIT $2) AS oldest
				WHERE changed_at < $1))
			RETURNING through)
		DELETE FROM joor.changes WHERE seq = ANY (ARRAY( -- a restore moves the horizon past every row at once
			SELECT seq FROM joor.changes WHERE seq <= (SELECT through FROM horizon) ORDER BY seq LIMIT $2))`,
		now.Add(-store.BodyRetention), limit))
	return n, store.Wrap(err, "prune joor.changes")
}

// PruneSyncErrors forgets failed calls to JOOR.
func (s *Store) PruneSyncErrors(ctx context.Context, now time.Time, limit int) (int, error) {
	return s.DeleteOld(ctx, "joor.sync_errors", "occurred_at", now.Add(-store.BodyRetention), limit)
}

// PruneFailedDeliveries forgets failed attempts that JOOR no longer lists.
func (s *Store) PruneFailedDeliveries(ctx context.Context, now time.Time, limit int) (int, error) {
	return s.DeleteOld(ctx, "joor.failed_deliveries", "listed_at", now.Add(-store.BodyRetention), limit)
}

// PruneReconciliations removes runs, repairs, decisions, and staged files that no run took.
func (s *Store) PruneReconciliations(ctx context.Context, now time.Time, limit int) (int, error) {
	const fileRetention = 48 * time.Hour // longer than a run can wait and work
	ended, runsErr := s.DeleteOld(ctx, "joor.reconcile_runs", "alive_at", now.Add(-store.BodyRetention), limit, runs.NotLastComplete)
	repairs, repairsErr := s.DeleteOld(ctx, "joor.repairs", "repaired_at", now.Add(-store.LedgerRetention), limit)
	decisions, decisionsErr := s.DeleteOld(ctx, "joor.decisions", "decided_at", now.Add(-store.LedgerRetention), limit)
	files, filesErr := s.DeleteOld(ctx, "joor.exports", "staged_at", now.Add(-fileRetention), 1) // one file has many rows below it
	return ended + repairs + decisions + files, errors.Join(runsErr, repairsErr, decisionsErr, filesErr)
}
