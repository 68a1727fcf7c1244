package store

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"joorsync/internal/catalog"
)

// DroppedEvent is a row of joor.dropped_events.
type DroppedEvent struct {
	ReceivedAt time.Time `json:"received_at"`
	Event      string    `json:"event"`
	ProductID  string    `json:"product_id"`
}

// keepDropped queues a row for an event that came under another's delivery ID.
func (t *productTx) keepDropped(d catalog.Delivery, result catalog.Result) {
	t.writes.Queue(`
		INSERT INTO joor.dropped_events (account, delivery_id, body_hash, product_id, event, received_at, body)
		VALUES ($1, $2, $3, nullif($4, ''), nullif($5, ''), $6, coalesce($7, ''::bytea)) ON CONFLICT DO NOTHING`,
		d.Account, d.ID, d.BodyHash(), result.ProductID, result.Event, d.ReceivedAt, d.Body)
}

// DroppedEvents counts the events that an account has had under a delivery ID that was used already.
func (s *Store) DroppedEvents(ctx context.Context, account string) (f Failures, err error) {
	err = s.pool.QueryRow(ctx, `
		SELECT count(*), max(received_at)
		FROM (SELECT received_at FROM joor.dropped_events WHERE account = $1 ORDER BY received_at DESC LIMIT $2) AS dropped`,
		account, CountLimit).Scan(&f.Deliveries, &f.LastAt)
	if err != nil {
		return f, fmt.Errorf("count the dropped events of account %s: %w", account, err)
	}
	return f, nil
}

// DroppedUnder lists the first hundred events that were dropped under one delivery ID.
func (s *Store) DroppedUnder(ctx context.Context, account, deliveryID string) ([]DroppedEvent, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT received_at AT TIME ZONE 'UTC', coalesce(event, ''), coalesce(product_id, '')
		FROM joor.dropped_events WHERE account = $1 AND delivery_id = $2 ORDER BY received_at LIMIT 100`, account, deliveryID)
	dropped, err := pgx.CollectRows(rows, pgx.RowToStructByPos[DroppedEvent])
	if err != nil {
		return nil, fmt.Errorf("read joor.dropped_events: %w", err)
	}
	return dropped, nil
}

// PruneDroppedEvents deletes up to limit dropped events that are too old at now.
func (s *Store) PruneDroppedEvents(ctx context.Context, now time.Time, limit int) (int, error) {
	return s.prune(ctx, "joor.dropped_events", `
		DELETE FROM joor.dropped_events WHERE ctid = ANY (ARRAY(
			SELECT ctid FROM joor.dropped_events WHERE received_at < $1 ORDER BY received_at LIMIT $2))`,
		now.Add(-BodyRetention), limit)
}
