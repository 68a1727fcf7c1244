package deliveries

import (
	"context"
	"time"

	"joorsync/internal/catalog"
	"joorsync/internal/store"
	"joorsync/internal/store/products"
)

// A delivery that was acknowledged can still miss the mirror in three ways. It
// fails, it is dropped for a used ID, or someone stops its workflow.

// Count is a number of deliveries, up to store.CountLimit.
type Count struct {
	Deliveries int        `json:"deliveries"`
	LastAt     *time.Time `json:"last_at"` // nil if there are none
}

// Failed lists the deliveries whose bodies could not be applied, oldest first.
func (s *Store) Failed(ctx context.Context) ([]store.Key, error) {
	return store.All[store.Key](s.DB.Query(ctx, `SELECT account, delivery_id FROM joor.ledger WHERE outcome = 'failed' ORDER BY received_at`))
}

// CountFailed counts an account's failed deliveries. One that a replay has since applied is not among them.
func (s *Store) CountFailed(ctx context.Context, account string) (Count, error) {
	count, err := store.One[Count](s.DB.Query(ctx, `
		SELECT count(*), max(applied_at)
		FROM (SELECT applied_at FROM joor.ledger WHERE outcome = 'failed' AND account = $1 ORDER BY received_at DESC LIMIT $2) AS failed`,
		account, store.CountLimit))
	return count, store.Wrap(err, "count the failed deliveries of account %s", account)
}

// DroppedEvent is a row of joor.dropped_events.
type DroppedEvent struct {
	ReceivedAt time.Time `json:"received_at"`
	Event      string    `json:"event"`
	ProductID  string    `json:"product_id"`
}

// recordDropped keeps an event that came under another's delivery ID.
func recordDropped(tx *products.Tx, d catalog.Delivery, result catalog.Result) {
	tx.Writes.Queue(`
		INSERT INTO joor.dropped_events (account, delivery_id, body_hash, product_id, event, received_at, body)
		VALUES ($1, $2, $3, nullif($4, ''), nullif($5, ''), $6, coalesce($7, ''::bytea)) ON CONFLICT DO NOTHING`,
		d.Account, d.ID, d.BodyHash(), result.ProductID, result.Event, d.ReceivedAt, d.Body)
}

// Dropped lists the first hundred events that were dropped under one delivery ID.
func (s *Store) Dropped(ctx context.Context, account, deliveryID string) ([]DroppedEvent, error) {
	dropped, err := store.All[DroppedEvent](s.DB.Query(ctx, `
		SELECT received_at, coalesce(event, ''), coalesce(product_id, '')
		FROM joor.dropped_events WHERE account = $1 AND delivery_id = $2 ORDER BY received_at LIMIT 100`, account, deliveryID))
	return dropped, store.Wrap(err, "read joor.dropped_events")
}

// CountDropped counts an account's dropped events.
func (s *Store) CountDropped(ctx context.Context, account string) (Count, error) {
	count, err := store.One[Count](s.DB.Query(ctx, `
		SELECT count(*), max(received_at)
		FROM (SELECT received_at FROM joor.dropped_events WHERE account = $1 ORDER BY received_at DESC LIMIT $2) AS dropped`,
		account, store.CountLimit))
	return count, store.Wrap(err, "count the dropped events of account %s", account)
}

// StoppedRun is a run of a delivery's workflow that ended without success.
type StoppedRun struct {
	RunID      string    `json:"run_id"`
	Account    string    `json:"account"` // empty if its input was no delivery
	DeliveryID string    `json:"delivery_id"`
	ProductID  string    `json:"product_id"` // empty if its body names none
	StoppedAt  time.Time `json:"stopped_at"`
}

// UnrecordedRuns returns the run IDs that have not been passed to RecordStopped yet.
func (s *Store) UnrecordedRuns(ctx context.Context, runIDs []string) ([]string, error) {
	unrecorded, err := store.Values[string](s.DB.Query(ctx, `
		SELECT id FROM unnest($1::text[]) AS id WHERE NOT EXISTS (SELECT FROM joor.stopped_deliveries WHERE run_id = id)`, runIDs))
	return unrecorded, store.Wrap(err, "read joor.stopped_deliveries")
}

// RecordStopped stores runs, and puts a run's product in doubt if the ledger lacks its delivery. Safe to call twice.
func (s *Store) RecordStopped(ctx context.Context, runs []StoppedRun) error {
	if len(runs) == 0 {
		return nil
	}
	_, err := s.DB.Exec(ctx, `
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
	return store.Wrap(err, "record stopped deliveries")
}

const notInLedger = `NOT EXISTS (SELECT FROM joor.ledger WHERE account = stopped.account AND delivery_id = stopped.delivery_id)`

// Missed counts deliveries whose changes the mirror lacks.
type Missed struct {
	Deliveries int        `json:"deliveries"`
	FirstAt    *time.Time `json:"first_at"` // nil if there are none
	LastAt     *time.Time `json:"last_at"`
}

// Unrepaired is the missed deliveries that no reconciliation has repaired, by cause.
type Unrepaired struct {
	Failed  Missed `json:"failed"`
	Dropped Missed `json:"dropped"`
	Stopped Missed `json:"stopped"`
}

// Unrepaired counts what an account has missed since a time, or ever if that is nil.
func (s *Store) Unrepaired(ctx context.Context, account string, since *time.Time) (u Unrepaired, err error) {
	const isLater = ` > coalesce($2::timestamptz, '-infinity')`
	for missed, times := range map[*Missed]string{
		&u.Failed:  `SELECT applied_at FROM joor.ledger WHERE account = $1 AND outcome = 'failed' AND received_at` + isLater,
		&u.Dropped: `SELECT received_at FROM joor.dropped_events WHERE account = $1 AND received_at` + isLater,
		&u.Stopped: `SELECT min(stopped_at) FROM joor.stopped_deliveries AS stopped
			WHERE account = $1 AND stopped_at` + isLater + ` AND ` + notInLedger + ` GROUP BY delivery_id`,
	} {
		*missed, err = store.One[Missed](s.DB.Query(ctx, `SELECT count(*), min(at), max(at) FROM (`+times+` LIMIT $3) AS missed (at)`,
			account, since, store.CountLimit))
		if err != nil {
			break
		}
	}
	return u, store.Wrap(err, "count the unrepaired deliveries of account %s", account)
}
