package store

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"joorsync/internal/catalog"
)

// decisionBatch is how many products one transaction of a decision takes.
const decisionBatch = 100

// Discrepancy is a row of joor.discrepancies.
type Discrepancy struct {
	Account    string              `json:"account"`
	ProductID  string              `json:"product_id"`
	Kind       catalog.DisputeKind `json:"kind"`
	Part       string              `json:"part"`
	Ours       json.RawMessage     `json:"ours"`
	Theirs     json.RawMessage     `json:"theirs"`
	OpenedAt   time.Time           `json:"opened_at"`
	SeenAt     time.Time           `json:"seen_at"`
	WorkflowID string              `json:"workflow_id"`
}

// Selection picks open discrepancies of an account. An empty field picks all.
type Selection struct {
	Account    string
	ProductIDs []string
	Kind       catalog.DisputeKind
}

const selected = `
	FROM joor.discrepancies
	WHERE account = $1 AND (coalesce(cardinality($2::text[]), 0) = 0 OR product_id = ANY ($2)) AND $3 IN ('', kind)`

func (sel Selection) args(more ...any) []any {
	return append([]any{sel.Account, sel.ProductIDs, string(sel.Kind)}, more...)
}

// Discrepancies returns up to limit open discrepancies, by product and part.
func (s *Store) Discrepancies(ctx context.Context, sel Selection, limit int) ([]Discrepancy, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT account, product_id, kind, part, coalesce(ours, 'null'), coalesce(theirs, 'null'), opened_at, seen_at, workflow_id`+
		selected+` ORDER BY product_id, part LIMIT $4`, sel.args(limit)...)
	found, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Discrepancy])
	if err != nil {
		return nil, fmt.Errorf("read joor.discrepancies: %w", err)
	}
	return found, nil
}

// Stakes is what accepting a selection would do.
type Stakes struct {
	At            time.Time `json:"at"` // by the database's clock
	Discrepancies int       `json:"discrepancies"`
	Deletes       int       `json:"deletes"`
	LiveProducts  int       `json:"live_products"`
}

// Stakes counts a selection.
func (s *Store) Stakes(ctx context.Context, sel Selection) (Stakes, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT now(), count(*), count(*) FILTER (WHERE kind = 'missing'), (SELECT count(*) FROM joor.products WHERE account = $1)`+
		selected, sel.args()...)
	stakes, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[Stakes])
	if err != nil {
		return stakes, fmt.Errorf("count discrepancies: %w", err)
	}
	return stakes, nil
}

// Accept takes JOOR's side of the selected discrepancies that were open at the
// given time, and skips those where the mirror has changed since they were
// recorded. It returns how many the workflow has accepted, in earlier calls too.
func (s *Store) Accept(ctx context.Context, sel Selection, openAt time.Time, workflowID string) (accepted int, err error) {
	err = s.decide(ctx, sel, func(t *productTx, ids []string) error {
		_, err := t.concede(ctx, sel.Account, ids, workflowID, func(d recordedDispute) bool {
			return !d.dismissed && !d.openedAt.After(openAt) && (sel.Kind == "" || sel.Kind == d.Kind)
		})
		return err
	})
	if err != nil {
		return 0, fmt.Errorf("accept discrepancies: %w", err)
	}
	err = s.pool.QueryRow(ctx, `SELECT count(*) FROM joor.repairs WHERE repaired_at >= $1 AND workflow_id = $2`, openAt, workflowID).Scan(&accepted)
	return accepted, err
}

// Dismiss keeps our side of the selected discrepancies, and returns how many
// there were. One comes back only if either of its values changes.
func (s *Store) Dismiss(ctx context.Context, sel Selection) (dismissed int, err error) {
	err = s.decide(ctx, sel, func(t *productTx, ids []string) error {
		t.writes.Queue(`
			UPDATE joor.disputes SET dismissed_at = now()
			WHERE account = $1 AND product_id = ANY ($2) AND (product_id, part) IN (SELECT product_id, part`+selected+`)`,
			Selection{sel.Account, ids, sel.Kind}.args()...,
		).Exec(func(tag pgconn.CommandTag) error {
			dismissed += int(tag.RowsAffected())
			return nil
		})
		return nil
	})
	if err != nil {
		return 0, fmt.Errorf("dismiss discrepancies: %w", err)
	}
	return dismissed, nil
}

// decide locks the products of a selection, a batch at a time, and calls edit
// for each batch. A product's lock covers its discrepancies too.
func (s *Store) decide(ctx context.Context, sel Selection, edit func(t *productTx, ids []string) error) error {
	ids, err := s.productIDs(ctx, `SELECT DISTINCT product_id`+selected+` ORDER BY 1`, sel.args()...)
	if err != nil {
		return err
	}
	for ids := range slices.Chunk(ids, decisionBatch) {
		if err := s.withProducts(ctx, keysOf(sel.Account, ids), func(t *productTx) error { return edit(t, ids) }); err != nil {
			return err
		}
	}
	return nil
}
