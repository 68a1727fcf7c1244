package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"joorsync/internal/catalog"
)

// LedgerEntry is a row of joor.deliveries.
type LedgerEntry struct {
	DeliveryID string    `json:"delivery_id"`
	ReceivedAt time.Time `json:"received_at"`
	AppliedAt  time.Time `json:"applied_at"`
	BodyBytes  *int      `json:"body_bytes"` // nil once the body is pruned
	catalog.Result
}

const selectLedgerEntries = `SELECT delivery_id, received_at, applied_at, octet_length(body), result FROM joor.ledger `

func scanLedgerEntry(row pgx.CollectableRow) (e LedgerEntry, err error) {
	err = row.Scan(&e.DeliveryID, &e.ReceivedAt, &e.AppliedAt, &e.BodyBytes, &e.Result)
	e.ReceivedAt, e.AppliedAt = e.ReceivedAt.UTC(), e.AppliedAt.UTC()
	return e, err
}

// LedgerEntry returns a delivery's entry, or nil if it has not been applied.
func (s *Store) LedgerEntry(ctx context.Context, account, deliveryID string) (*LedgerEntry, error) {
	ctx, cancel := s.step(ctx, 0)
	defer cancel()
	rows, _ := s.pool.Query(ctx, selectLedgerEntries+`WHERE account = $1 AND delivery_id = $2`, account, deliveryID)
	entry, err := pgx.CollectOneRow(rows, scanLedgerEntry)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("read the ledger: %w", err)
	}
	return &entry, nil
}

// Get returns a recorded delivery with its body, or ErrNotFound if that has been pruned.
func (s *Store) Get(ctx context.Context, account, deliveryID string) (catalog.Delivery, error) {
	return s.getDelivery(ctx, "joor.ledger", key{account, deliveryID})
}

func (d *database) getDelivery(ctx context.Context, table string, k key) (catalog.Delivery, error) {
	ctx, cancel := d.step(ctx, 0)
	defer cancel()
	rows, _ := d.pool.Query(ctx, `
		SELECT account, delivery_id, received_at, body FROM `+table+`
		WHERE account = $1 AND delivery_id = $2 AND body IS NOT NULL ORDER BY received_at LIMIT 1`, k.account, k.id)
	delivery, err := pgx.CollectOneRow(rows, scanDelivery)
	if errors.Is(err, pgx.ErrNoRows) {
		return delivery, ErrNotFound
	}
	return delivery, err
}

// Failed lists the deliveries that could not be applied, without their bodies, oldest first.
func (s *Store) Failed(ctx context.Context) ([]catalog.Delivery, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT account, delivery_id, received_at, NULL::bytea FROM joor.ledger WHERE outcome = 'failed' ORDER BY received_at`)
	return pgx.CollectRows(rows, scanDelivery)
}

func scanDelivery(row pgx.CollectableRow) (d catalog.Delivery, err error) {
	err = row.Scan(&d.Account, &d.ID, &d.ReceivedAt, &d.Body)
	d.ReceivedAt = d.ReceivedAt.UTC()
	return d, err
}

// ledgerRow is a delivery in the ledger, or on its way there.
type ledgerRow struct {
	catalog.Delivery // without a body once that is pruned
	result           catalog.Result
	appliedAt        time.Time  // zero until it is written
	replaces         *ledgerRow // a failure, or another event that came later or from a person
}

// hasEventOf reports whether p is a copy of this delivery, and not another event under its ID.
func (r *ledgerRow) hasEventOf(p *pending) bool {
	if r.Body == nil {
		return r.result.Event == p.event.Name && r.result.ProductID == p.event.ProductID
	}
	return catalog.SameEvent(r.Body, p.Body)
}

// recorded returns those deliveries of a batch that the ledger has.
func (t *productTx) recorded(ctx context.Context, batch []*pending) (map[key]*ledgerRow, error) {
	keys := make([]key, len(batch))
	for i, p := range batch {
		keys[i] = p.key()
	}
	accounts, ids := columns(keys)
	// LIMIT keeps this one index probe for each key, whatever the statistics say.
	rows, _ := t.conn.Query(ctx, `
		SELECT k.n - 1, l.received_at, l.applied_at, l.result, l.body
		FROM unnest($1::text[], $2::text[]) WITH ORDINALITY AS k (account, id, n),
		LATERAL (SELECT received_at, applied_at, result, body FROM joor.ledger WHERE account = k.account AND delivery_id = k.id LIMIT 1) AS l`,
		accounts, ids)
	ledger := make(map[key]*ledgerRow, len(batch))
	var (
		i   int
		row ledgerRow
	)
	_, err := pgx.ForEachRow(rows, []any{&i, &row.ReceivedAt, &row.appliedAt, &row.result, &row.Body}, func() error {
		row.Account, row.ID, row.ReceivedAt = keys[i].account, keys[i].id, row.ReceivedAt.UTC()
		ledger[keys[i]], row = new(row), ledgerRow{}
		return nil
	})
	return ledger, err
}

// record queues ledger rows in the order of their keys. Twins that have no
// stored product to lock first meet here, and in any other order would deadlock.
func (t *productTx) record(entries []*ledgerRow) {
	slices.SortStableFunc(entries, func(a, b *ledgerRow) int { return keyOf(a.Delivery).compare(keyOf(b.Delivery)) })
	for _, e := range entries {
		if old := e.replaces; old != nil { // if a twin has replaced it meanwhile, the insert trips the primary key
			t.writes.Queue(`DELETE FROM joor.ledger WHERE account = $1 AND delivery_id = $2 AND outcome = $3 AND received_at = $4`,
				e.Account, e.ID, string(old.result.Outcome), old.ReceivedAt)
		}
		t.writes.Queue(`
			INSERT INTO joor.ledger (account, delivery_id, product_id, event, outcome, received_at, result, body)
			VALUES ($1, $2, nullif($3, ''), nullif($4, ''), $5, $6, $7, coalesce($8, ''::bytea))`,
			e.Account, e.ID, e.result.ProductID, e.result.Event, string(e.result.Outcome), e.ReceivedAt, e.result, e.Body)
	}
}
