// Package discrepancies keeps the differences from the export that wait for a
// person, what people decided about them, and the repairs that followed.
//
// The table is joor.disputes. A webhook can make one of its rows obsolete at
// any time. The view joor.all_discrepancies leaves those rows out.
package discrepancies

import (
	"context"
	"time"

	"joorsync/internal/catalog"
	"joorsync/internal/reconcile"
	"joorsync/internal/store"
	"joorsync/internal/store/products"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/jackc/pgx/v5"
)

// Store is the discrepancies in the mirror.
type Store struct {
	DB       *store.DB
	Products *products.Store
}

// Row is a row of joor.discrepancies, or a dismissed one.
type Row struct {
	Account     string         `json:"account"`
	ProductID   string         `json:"product_id"`
	Kind        reconcile.Kind `json:"kind"`
	Part        string         `json:"part"`
	Ours        jsontext.Value `json:"ours"`
	Theirs      jsontext.Value `json:"theirs"`
	OpenedAt    time.Time      `json:"opened_at"`
	SeenAt      time.Time      `json:"seen_at"`
	WorkflowID  string         `json:"workflow_id"`
	DismissedAt *time.Time     `json:"dismissed_at,omitzero"`
	DismissedBy string         `json:"dismissed_by,omitzero"`
}

// Key is a discrepancy's place in a list.
type Key struct{ Account, ProductID, Part string }

// Key returns the row's place, after which the next page of a list begins.
func (r Row) Key() Key { return Key{r.Account, r.ProductID, r.Part} }

// Selection picks open discrepancies, or dismissed ones. Empty ProductIDs or Kind pick all.
type Selection struct {
	// An empty Account is every account for List. For anything else it is none,
	// so that a decision cannot reach every account by accident.
	Account    string
	ProductIDs []string
	Kind       reconcile.Kind
	Dismissed  bool
	After      Key // for List, which begins after it

	everyAccount bool // only List sets it
}

// query selects columns of the selection. rest follows the WHERE clause, and its arguments begin at $5.
func (sel Selection) query(ctx context.Context, db store.Querier, columns, rest string, args ...any) (pgx.Rows, error) {
	account := `account = $1`
	if sel.everyAccount {
		account = `$1::text = ''`
	}
	products := `coalesce(cardinality($2::text[]), 0) = 0`
	if len(sel.ProductIDs) > 0 {
		products = `product_id = ANY ($2)`
	}
	return db.Query(ctx, `SELECT `+columns+` FROM joor.all_discrepancies
		WHERE `+account+` AND `+products+` AND $3 IN ('', kind) AND (dismissed_at IS NOT NULL) = $4 `+rest,
		append([]any{sel.Account, sel.ProductIDs, string(sel.Kind), sel.Dismissed}, args...)...)
}

// List returns up to limit of a selection, by account, product and part.
func (s *Store) List(ctx context.Context, sel Selection, limit int) ([]Row, error) {
	sel.everyAccount = sel.Account == ""
	found, err := store.All[Row](sel.query(ctx, s.DB,
		`account, product_id, kind, part, coalesce(ours, 'null'), coalesce(theirs, 'null'), opened_at, seen_at, workflow_id, dismissed_at, dismissed_by`,
		`AND (account, product_id, part) > ($5, $6, $7) ORDER BY account, product_id, part LIMIT $8`,
		sel.After.Account, sel.After.ProductID, sel.After.Part, limit))
	return found, store.Wrap(err, "read joor.discrepancies")
}

// CountLimit is where CountOpen stops. It is low because each one is checked against its product.
const CountLimit = 10_000

// CountOpen counts an account's open discrepancies, and tells when the oldest of those was opened.
func (s *Store) CountOpen(ctx context.Context, account string) (open int, since *time.Time, err error) {
	err = s.DB.QueryRow(ctx, `
		SELECT count(*), min(opened_at) FROM (SELECT opened_at FROM joor.discrepancies WHERE account = $1 LIMIT $2) AS open`,
		account, CountLimit).Scan(&open, &since)
	return open, since, store.Wrap(err, "count the discrepancies of account %s", account)
}

// Recorded returns the discrepancies of some products, obsolete ones too, by product.
func Recorded(ctx context.Context, db store.Querier, account string, ids []string, withTheirs bool) (map[string][]reconcile.Discrepancy, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	rows, _ := db.Query(ctx, `
		SELECT k.id, d.* FROM unnest($2::text[]) AS k (id), LATERAL (
			SELECT part, kind, CASE WHEN $3 THEN theirs END, version_at, ours_at, values_hash, seen_at, from_file, dismissed_at IS NOT NULL
			FROM joor.disputes WHERE account = $1 AND product_id = k.id OFFSET 0) AS d`, account, ids, withTheirs)
	var (
		recorded = map[string][]reconcile.Discrepancy{}
		d        reconcile.Discrepancy
		id, part string
		values   int64
	)
	_, err := pgx.ForEachRow(rows, []any{&id, &part, &d.Kind, &d.Theirs, &d.Version, &d.OursAt, &values, &d.SeenAt, &d.FromFile, &d.Dismissed}, func() error {
		d.Part, d.Values = catalog.PartOfSubject(part), uint64(values)
		recorded[id] = append(recorded[id], d)
		return nil
	})
	return recorded, store.Wrap(err, "read the recorded discrepancies")
}

// Open records the discrepancies that a run has found in a locked product.
func Open(tx *products.Tx, k store.Key, found []reconcile.Discrepancy, run *reconcile.Run) {
	for _, d := range found {
		tx.Writes.Queue(`
			INSERT INTO joor.disputes AS old
				(account, product_id, part, kind, theirs, version_at, ours_at, values_hash, from_file, workflow_id, seen_at, ours)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, coalesce($12, `+ourValue+`))
			ON CONFLICT (account, product_id, part) DO UPDATE
			SET ours = excluded.ours, kind = $4, theirs = $5, version_at = $6, ours_at = $7, values_hash = $8,
			    from_file = $9, workflow_id = $10, seen_at = $11,
			    opened_at = CASE WHEN $13 OR old.values_hash = $8 THEN old.opened_at ELSE excluded.opened_at END,
			    dismissed_at = CASE WHEN $13 THEN old.dismissed_at END,
			    dismissed_by = CASE WHEN $13 THEN old.dismissed_by ELSE '' END`,
			k.Account, k.ID, d.Part.Subject(), string(d.Kind), d.Theirs, d.Version, d.OursAt, int64(d.Values),
			d.FromFile, run.WorkflowID, run.BeganAt, d.Ours, d.Dismissed)
	}
}
