package store

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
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
	rows, _ := s.pool.Query(ctx, `
		SELECT part, coalesce(ours, 'null'), coalesce(theirs, 'null'), workflow_id, accepted, repaired_at
		FROM joor.repairs WHERE account = $1 AND product_id = $2 ORDER BY id DESC LIMIT $3`, account, productID, limit)
	repairs, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Repair])
	if err != nil {
		return nil, fmt.Errorf("read joor.repairs: %w", err)
	}
	return repairs, nil
}

// ourValue is what readers see of part $3 of product $2 in account $1: null if
// it is not live. Queued writes come before the product's own, so to them it
// is the value from before the transaction.
const ourValue = `(
	SELECT CASE $3::text
		WHEN 'core' THEN core WHEN 'images' THEN images WHEN 'colors' THEN colors
		WHEN 'prices' THEN prices WHEN 'collections' THEN collections
		ELSE core || jsonb_build_object('id', product_id, 'version_at', version_at,
			'images', images, 'colors', colors, 'prices', prices, 'collections', collections) END
	FROM joor.products WHERE account = $1 AND product_id = $2)`
