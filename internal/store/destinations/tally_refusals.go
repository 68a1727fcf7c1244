package destinations

import (
	"context"
	"time"

	"joorsync/internal/store"
)

// Refusal is the products that are set aside with the same answer.
type Refusal struct {
	Reason   string            `json:"reason"`
	Answer   string            `json:"answer"` // empty if no request was made, as when the filter fails
	Count    int               `json:"count"`
	Products []SetAsideProduct `json:"products"` // may be fewer than Count
}

// SetAsideProduct is one product of a Refusal.
type SetAsideProduct struct {
	Account    string    `json:"account"`
	ProductID  string    `json:"product_id"`
	SetAsideAt time.Time `json:"set_aside_at"`
	NextTry    time.Time `json:"next_try"`
}

// Refusals returns a destination's commonest refusals, each with its first products. A limit of 0 is none.
func (s *Store) Refusals(ctx context.Context, d Destination, limit int) ([]Refusal, error) {
	// An answer can have 64 KiB, so the products are sorted by its hash, and it is read once for each group.
	refusals, err := store.All[Refusal](s.DB.Query(ctx, `
		SELECT g.reason, (SELECT answer FROM joor.destination_products WHERE (destination, account, product_id) = ($1, first[1], first[2])), n, products
		FROM (
			SELECT reason, n, min(ARRAY[account, product_id]) AS first,
			       json_agg(json_build_object('account', account, 'product_id', product_id, 'set_aside_at', set_aside_at,
			                                  'next_try', greatest(due_at, now())) ORDER BY place) AS products
			FROM (
				SELECT *, count(*) OVER alike AS n, row_number() OVER (alike ORDER BY account, product_id) AS place
				FROM (SELECT account, product_id, set_aside_at, due_at, reason, sha256(convert_to(answer, 'UTF8')) AS hash
				      FROM joor.destination_products WHERE destination = $1 AND due_at IS NOT NULL AND set_aside_at IS NOT NULL OFFSET 0) AS p
				WINDOW alike AS (PARTITION BY reason, hash)) AS p
			WHERE $2 = 0 OR place <= $2
			GROUP BY reason, hash, n ORDER BY n DESC, first LIMIT nullif($2, 0)) AS g
		ORDER BY n DESC, first`, d.ID, limit))
	return refusals, store.Wrap(err, "read what destination %s has set aside", d.Name)
}
