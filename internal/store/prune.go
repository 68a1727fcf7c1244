package store

import (
	"context"
	"fmt"
	"time"
)

// How long things are kept. Products and tombstones are kept for ever.
const (
	BodyRetention   = 30 * 24 * time.Hour // raw bodies, finished inbox rows and joor.changes
	LedgerRetention = 90 * 24 * time.Hour // delivery IDs, their outcomes, and the bodies that failed
)

// PruneBodies drops up to limit bodies from the ledger that are too old at
// now. Like the other prune methods, it returns how many it removed.
func (s *Store) PruneBodies(ctx context.Context, now time.Time, limit int) (int, error) {
	return s.prune(ctx, "bodies", `
		UPDATE joor.ledger SET body = NULL WHERE ctid = ANY (ARRAY(
			SELECT ctid FROM joor.ledger
			WHERE body IS NOT NULL AND received_at < $1 AND (outcome <> 'failed' OR received_at < $3)
			ORDER BY received_at LIMIT $2))`,
		now.Add(-BodyRetention), limit, now.Add(-LedgerRetention))
}

// PruneLedger forgets old deliveries whose bodies are already gone.
func (s *Store) PruneLedger(ctx context.Context, now time.Time, limit int) (int, error) {
	return s.prune(ctx, "the ledger", `
		DELETE FROM joor.ledger WHERE ctid = ANY (ARRAY(
			SELECT ctid FROM joor.ledger WHERE body IS NULL AND received_at < $1 ORDER BY received_at LIMIT $2))`,
		now.Add(-LedgerRetention), limit)
}

// PruneChanges shortens the feed from its start, and notes how far.
func (s *Store) PruneChanges(ctx context.Context, now time.Time, limit int) (int, error) {
	return s.prune(ctx, "joor.changes", `
		WITH horizon AS (
			UPDATE joor.changes_pruned SET through = greatest(through, (
				SELECT max(seq) FROM (SELECT seq, changed_at FROM joor.changes ORDER BY seq LIMIT $2) AS oldest
				WHERE changed_at < $1))
			RETURNING through)
		DELETE FROM joor.changes WHERE seq = ANY (ARRAY( -- a restore moves the horizon past every row at once
			SELECT seq FROM joor.changes WHERE seq <= (SELECT through FROM horizon) ORDER BY seq LIMIT $2))`,
		now.Add(-BodyRetention), limit)
}

// Prune removes old inbox rows that are applied and have their workflow.
func (in *Inbox) Prune(ctx context.Context, now time.Time, limit int) (int, error) {
	return in.prune(ctx, "the inbox", `
		DELETE FROM joor.inbox WHERE ctid = ANY (ARRAY(
			SELECT ctid FROM joor.inbox WHERE started AND applied_at < $1 ORDER BY applied_at LIMIT $2))`,
		now.Add(-BodyRetention), limit)
}

func (d *database) prune(ctx context.Context, what, statement string, args ...any) (int, error) {
	tag, err := d.pool.Exec(ctx, statement, args...)
	if err != nil {
		return 0, fmt.Errorf("prune %s: %w", what, err)
	}
	return int(tag.RowsAffected()), nil
}
