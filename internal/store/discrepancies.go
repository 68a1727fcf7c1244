package store

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"joorsync/internal/catalog"
	"joorsync/internal/reconcile"
)

// Discrepancy is a row of joor.discrepancies, or a dismissed one.
type Discrepancy struct {
	Account     string          `json:"account"`
	ProductID   string          `json:"product_id"`
	Kind        reconcile.Kind  `json:"kind"`
	Part        string          `json:"part"`
	Ours        json.RawMessage `json:"ours"`
	Theirs      json.RawMessage `json:"theirs"`
	OpenedAt    time.Time       `json:"opened_at"`
	SeenAt      time.Time       `json:"seen_at"`
	WorkflowID  string          `json:"workflow_id"`
	DismissedAt *time.Time      `json:"dismissed_at,omitempty"`
	DismissedBy string          `json:"dismissed_by,omitempty"`
}

// Selection picks an account's open discrepancies, or its dismissed ones. An empty field picks all.
type Selection struct {
	Account    string
	ProductIDs []string
	Kind       reconcile.Kind
	Dismissed  bool
}

// sql is the selection's FROM and WHERE, which take the first four arguments.
func (sel Selection) sql() string {
	products := `coalesce(cardinality($2::text[]), 0) = 0`
	if len(sel.ProductIDs) > 0 {
		products = `product_id = ANY ($2)`
	}
	return ` FROM joor.all_discrepancies WHERE account = $1 AND ` + products + ` AND $3 IN ('', kind) AND (dismissed_at IS NOT NULL) = $4`
}

func (sel Selection) args(more ...any) []any {
	return append([]any{sel.Account, sel.ProductIDs, string(sel.Kind), sel.Dismissed}, more...)
}

// Discrepancies returns up to limit of a selection, by product and part.
func (s *Store) Discrepancies(ctx context.Context, sel Selection, limit int) ([]Discrepancy, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT account, product_id, kind, part, coalesce(ours, 'null'), coalesce(theirs, 'null'), opened_at, seen_at, workflow_id,
		       dismissed_at, dismissed_by`+sel.sql()+` ORDER BY product_id, part LIMIT $5`, sel.args(limit)...)
	found, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Discrepancy])
	if err != nil {
		return nil, fmt.Errorf("read joor.discrepancies: %w", err)
	}
	return found, nil
}

// readDiscrepancies returns all that are recorded for some products, by product.
func readDiscrepancies(ctx context.Context, db rowSource, account string, ids []string, withTheirs bool) (map[string][]reconcile.Discrepancy, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	rows, _ := db.Query(ctx, `
		SELECT k.id, d.* FROM unnest($2::text[]) AS k (id), LATERAL (
			SELECT part, kind, CASE WHEN $3 THEN theirs END, version_at, ours_at, values_hash, seen_at, opened_at, from_file, dismissed_at IS NOT NULL
			FROM joor.disputes WHERE account = $1 AND product_id = k.id OFFSET 0) AS d`, account, ids, withTheirs)
	var (
		known    = map[string][]reconcile.Discrepancy{}
		d        reconcile.Discrepancy
		id, part string
		values   int64
	)
	_, err := pgx.ForEachRow(rows, []any{&id, &part, &d.Kind, &d.Theirs, &d.Version, &d.OursAt, &values, &d.SeenAt, &d.OpenedAt, &d.FromFile, &d.Dismissed}, func() error {
		d.Part, d.Values, d.Version, d.SeenAt = catalog.PartOfSubject(part), uint64(values), d.Version.UTC(), d.SeenAt.UTC()
		known[id] = append(known[id], d)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("read the recorded discrepancies: %w", err)
	}
	return known, nil
}

// queueOpen records the discrepancies that a run has found in a locked product.
func (t *productTx) queueOpen(k key, open []reconcile.Discrepancy, run *Run) {
	for _, d := range open {
		t.writes.Queue(`
			INSERT INTO joor.disputes AS old
				(account, product_id, part, kind, theirs, version_at, ours_at, values_hash, from_file, workflow_id, seen_at, ours)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, coalesce($12, `+ourValue+`))
			ON CONFLICT (account, product_id, part) DO UPDATE
			SET ours = excluded.ours, kind = $4, theirs = $5, version_at = $6, ours_at = $7, values_hash = $8,
			    from_file = $9, workflow_id = $10, seen_at = $11,
			    opened_at = CASE WHEN $13 OR old.values_hash = $8 THEN old.opened_at ELSE excluded.opened_at END,
			    dismissed_at = CASE WHEN $13 THEN old.dismissed_at END,
			    dismissed_by = CASE WHEN $13 THEN old.dismissed_by ELSE '' END`,
			k.account, k.id, d.Part.Subject(), string(d.Kind), d.Theirs, d.Version, d.OursAt, int64(d.Values),
			d.FromFile, run.WorkflowID, run.BeganAt, d.Ours, d.Dismissed)
	}
}
