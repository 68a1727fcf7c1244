package deliveries

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"joorsync/internal/catalog"
	"joorsync/internal/store"
	"joorsync/internal/store/products"
)

// Entry is a row of joor.deliveries.
type Entry struct {
	DeliveryID string    `json:"delivery_id"`
	ReceivedAt time.Time `json:"received_at"`
	AppliedAt  time.Time `json:"applied_at"`
	BodyBytes  *int      `json:"body_bytes"` // nil once the body is pruned
	catalog.Result
}

func (s *Store) entries(ctx context.Context, condition string, args ...any) ([]Entry, error) {
	rows, _ := s.DB.Query(ctx, `SELECT delivery_id, received_at, applied_at, octet_length(body), result FROM joor.ledger WHERE `+condition, args...)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (e Entry, err error) {
		err = row.Scan(&e.DeliveryID, &e.ReceivedAt, &e.AppliedAt, &e.BodyBytes, &e.Result)
		return e, err
	})
}

// Entry returns a delivery's entry, or nil if it has not been applied.
func (s *Store) Entry(ctx context.Context, account, deliveryID string) (*Entry, error) {
	ctx, cancel := s.DB.WithTimeout(ctx, 0)
	defer cancel()
	found, err := s.entries(ctx, `account = $1 AND delivery_id = $2`, account, deliveryID)
	if len(found) == 0 {
		return nil, store.Wrap(err, "read the ledger")
	}
	return &found[0], nil
}

// OfProduct lists a product's latest deliveries, newest first. Given a part, it
// leaves out those whose result names only other parts.
func (s *Store) OfProduct(ctx context.Context, account, productID, part string, limit int) ([]Entry, error) {
	found, err := s.entries(ctx, `
		account = $1 AND product_id = $2 AND ($3 = ''
			OR NOT result::jsonb ?| '{applied,discarded}'
			OR result::jsonb -> 'applied' ? $3
			OR result::jsonb -> 'discarded' @> jsonb_build_array(jsonb_build_object('part', $3)))
		ORDER BY received_at DESC LIMIT $4`, account, productID, part, limit)
	return found, store.Wrap(err, "read the deliveries of product %q", productID)
}

// Get returns a recorded delivery with its body, or store.ErrNotFound if that has been pruned.
func (s *Store) Get(ctx context.Context, account, deliveryID string) (catalog.Delivery, error) {
	ctx, cancel := s.DB.WithTimeout(ctx, 0)
	defer cancel()
	return store.One[catalog.Delivery](s.DB.Query(ctx, `
		SELECT account, delivery_id, received_at, body, false FROM joor.ledger
		WHERE account = $1 AND delivery_id = $2 AND body IS NOT NULL`, account, deliveryID))
}

// ledgerRow is a delivery that is in the ledger, or about to be written there.
type ledgerRow struct {
	catalog.Delivery // without a body once that is pruned
	result           catalog.Result
	appliedAt        time.Time  // zero until it is written
	replaces         *ledgerRow // the row under the same ID: a failure, or an event that came later or from a person
}

// isSameEvent reports whether p is a copy of this delivery, and not another event under its ID.
func (r *ledgerRow) isSameEvent(p *pending) bool {
	if r.Body == nil {
		return r.result.Event == p.event.Name && r.result.ProductID == p.event.ProductID
	}
	return catalog.SameEvent(r.Body, p.Body)
}

// readLedger returns the rows that the ledger has under a batch's delivery IDs.
func readLedger(ctx context.Context, tx *products.Tx, batch []*pending) (map[store.Key]*ledgerRow, error) {
	keys := make([]store.Key, len(batch))
	for i, p := range batch {
		keys[i] = p.key()
	}
	accounts, ids := store.Columns(keys)
	// LIMIT keeps this one index probe for each key, whatever the statistics say.
	rows, _ := tx.Conn.Query(ctx, `
		SELECT k.account, k.id, l.* FROM unnest($1::text[], $2::text[]) AS k (account, id),
		LATERAL (SELECT received_at, applied_at, result, body FROM joor.ledger WHERE account = k.account AND delivery_id = k.id LIMIT 1) AS l`,
		accounts, ids)
	ledger := make(map[store.Key]*ledgerRow, len(batch))
	var row ledgerRow
	_, err := pgx.ForEachRow(rows, []any{&row.Account, &row.ID, &row.ReceivedAt, &row.appliedAt, &row.result, &row.Body}, func() error {
		ledger[store.KeyOf(row.Delivery)] = new(row)
		row = ledgerRow{}
		return nil
	})
	return ledger, err
}

// writeLedger queues rows in the order of their keys. Otherwise two workers
// could deadlock on deliveries that have no product to lock.
func writeLedger(tx *products.Tx, rows []*ledgerRow) {
	slices.SortStableFunc(rows, func(a, b *ledgerRow) int { return store.KeyOf(a.Delivery).Compare(store.KeyOf(b.Delivery)) })
	for _, r := range rows {
		if old := r.replaces; old != nil { // if another worker has replaced it meanwhile, the insert fails and the transaction starts over
			tx.Writes.Queue(`DELETE FROM joor.ledger WHERE account = $1 AND delivery_id = $2 AND outcome = $3 AND received_at = $4`,
				r.Account, r.ID, string(old.result.Outcome), old.ReceivedAt)
		}
		tx.Writes.Queue(`
			INSERT INTO joor.ledger (account, delivery_id, product_id, event, outcome, received_at, result, body)
			VALUES ($1, $2, nullif($3, ''), nullif($4, ''), $5, $6, $7, coalesce($8, ''::bytea))`,
			r.Account, r.ID, r.result.ProductID, r.result.Event, string(r.result.Outcome), r.ReceivedAt, r.result, r.Body)
	}
}
