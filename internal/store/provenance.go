package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"joorsync/internal/catalog"
)

// Provenance is a product's state, with its content as readers see it.
type Provenance struct {
	catalog.Product
	Content [catalog.NumParts][]byte // nil unless the product is live
}

// Provenance returns a live or deleted product, or ErrNotFound for one that was never seen.
func (s *Store) Provenance(ctx context.Context, account, productID string) (Provenance, error) {
	var (
		p       Provenance
		state   []byte
		doubtAt pgtype.Timestamptz
	)
	err := s.pool.QueryRow(ctx, `
		SELECT s.state, (SELECT max(since) FROM joor.doubts WHERE account = $1 AND product_id = $2),
		       p.core, p.images, p.colors, p.prices, p.collections
		FROM joor.product_state AS s LEFT JOIN joor.products AS p USING (account, product_id)
		WHERE account = $1 AND product_id = $2`, account, productID,
	).Scan(&state, &doubtAt, &p.Content[catalog.Core], &p.Content[catalog.Images], &p.Content[catalog.Colors],
		&p.Content[catalog.Prices], &p.Content[catalog.Collections])
	if errors.Is(err, pgx.ErrNoRows) {
		return p, ErrNotFound
	} else if err == nil {
		err = decodeProduct(productID, state, doubtAt, &p.Product)
	}
	if err != nil {
		return p, fmt.Errorf("read the state of product %q: %w", productID, err)
	}
	return p, nil
}

// RunThatBegan finds the reconciliation behind a part's source and arrival
// stamp, or nil. A file's rows have older stamps, but its run has an ID of its own.
func (s *Store) RunThatBegan(ctx context.Context, account, workflowID string, at time.Time) (*Run, error) {
	return s.findRun(ctx, `account = $1 AND workflow_id = $2 AND (began_at = $3 OR file_id <> '')`, account, workflowID, at)
}

// ProductDeliveries lists a product's latest deliveries, newest first. Given a
// part, it leaves out those whose result names only other parts.
func (s *Store) ProductDeliveries(ctx context.Context, account, productID, part string, limit int) ([]LedgerEntry, error) {
	rows, _ := s.pool.Query(ctx, selectLedgerEntries+`
		WHERE account = $1 AND product_id = $2 AND ($3 = ''
			OR NOT result::jsonb ?| '{applied,discarded}'
			OR result::jsonb -> 'applied' ? $3
			OR result::jsonb -> 'discarded' @> jsonb_build_array(jsonb_build_object('part', $3)))
		ORDER BY received_at DESC LIMIT $4`, account, productID, part, limit)
	entries, err := pgx.CollectRows(rows, scanLedgerEntry)
	if err != nil {
		return nil, fmt.Errorf("read the deliveries of product %q: %w", productID, err)
	}
	return entries, nil
}

// InboxEntry is where a delivery stands in the inbox.
type InboxEntry struct {
	ReceivedAt      time.Time  `json:"received_at"`
	AppliedAt       *time.Time `json:"applied_at"`
	WorkflowStarted bool       `json:"workflow_started"`
	BodyBytes       int        `json:"body_bytes"`
}

// Entry returns a delivery's entry, or nil if it has none.
func (in *Inbox) Entry(ctx context.Context, account, deliveryID string) (*InboxEntry, error) {
	var e InboxEntry
	err := in.pool.QueryRow(ctx, `
		SELECT received_at AT TIME ZONE 'UTC', applied_at AT TIME ZONE 'UTC', started, octet_length(body)
		FROM joor.inbox WHERE account = $1 AND delivery_id = $2 ORDER BY received_at LIMIT 1`,
		account, deliveryID).Scan(&e.ReceivedAt, &e.AppliedAt, &e.WorkflowStarted, &e.BodyBytes)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("read the inbox: %w", err)
	}
	return &e, nil
}
