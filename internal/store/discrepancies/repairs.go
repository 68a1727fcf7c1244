package discrepancies

import (
	"context"
	"encoding/json"
	"time"

	"joorsync/internal/catalog"
	"joorsync/internal/reconcile"
	"joorsync/internal/store"
	"joorsync/internal/store/products"
)

// Repair is one value that an export, or an accepted discrepancy, replaced.
type Repair struct {
	Part       string          `json:"part"` // "product" for a return or a delete
	Ours       json.RawMessage `json:"ours"`
	Theirs     json.RawMessage `json:"theirs"`
	WorkflowID string          `json:"workflow_id"`
	Accepted   bool            `json:"accepted"` // it was a person's decision
	RepairedAt time.Time       `json:"repaired_at"`
}

// Repairs returns a product's latest repairs, newest first.
func (s *Store) Repairs(ctx context.Context, account, productID string, limit int) ([]Repair, error) {
	repairs, err := store.All[Repair](s.DB.Query(ctx, `
		SELECT part, coalesce(ours, 'null'), coalesce(theirs, 'null'), workflow_id, accepted, repaired_at
		FROM joor.repairs WHERE account = $1 AND product_id = $2 ORDER BY id DESC LIMIT $3`, account, productID, limit))
	return repairs, store.Wrap(err, "read joor.repairs")
}

// WriteVerdict gives a locked product the state that the rules have decided on.
// It records the repairs, and removes the discrepancies that have ended.
func WriteVerdict(tx *products.Tx, k store.Key, v *reconcile.Verdict, workflowID string, accepted bool) {
	for _, repair := range v.Repairs {
		tx.Writes.Queue(`
			INSERT INTO joor.repairs (account, product_id, part, ours, theirs, workflow_id, accepted)
			VALUES ($1, $2, $3, `+ourValue+`, $4, $5, $6)`, k.Account, k.ID, repair.Part.Subject(), repair.Theirs, workflowID, accepted)
	}
	for _, part := range v.Close {
		tx.Writes.Queue(`DELETE FROM joor.disputes WHERE account = $1 AND product_id = $2 AND part = $3`, k.Account, k.ID, part.Subject())
	}
	tx.Products[k].Set(v.Product, v.Content, catalog.Change{Source: workflowID, FromExport: true, Accepted: accepted}.Origin())
}

// ourValue is what readers see of part $3 of product $2 in account $1: null if it is
// not live. Queued writes run before the product is updated, so they see the old value.
const ourValue = `(
	SELECT CASE $3::text
		WHEN 'core' THEN core WHEN 'images' THEN images WHEN 'colors' THEN colors
		WHEN 'prices' THEN prices WHEN 'collections' THEN collections
		ELSE core || jsonb_build_object('id', product_id, 'version_at', version_at,
			'images', images, 'colors', colors, 'prices', prices, 'collections', collections) END
	FROM joor.products WHERE account = $1 AND product_id = $2)`
