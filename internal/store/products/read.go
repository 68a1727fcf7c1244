package products

import (
	"cmp"
	"context"
	"errors"

	"joorsync/internal/catalog"
	"joorsync/internal/reconcile"
	"joorsync/internal/store"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

// CountLimit is where Count stops, so that it costs the same on any mirror.
const CountLimit = 1000

// Count counts the live products under an account's name, even if the account has been removed.
func (s *Store) Count(ctx context.Context, account string) (int, error) {
	return store.Value[int](s.DB.Query(ctx, `
		SELECT count(*) FROM (SELECT FROM joor.products WHERE account = $1 ORDER BY product_id LIMIT $2) AS live`, account, CountLimit))
}

// State is what the mirror knows of a product, with its content as readers see it.
type State struct {
	catalog.Product
	Content [catalog.NumParts][]byte // nil unless the product is live
}

// State returns a live or deleted product, or nil for one that was never seen.
func (s *Store) State(ctx context.Context, account, productID string) (*State, error) {
	var (
		p       State
		state   []byte
		doubtAt pgtype.Timestamptz
	)
	err := s.DB.QueryRow(ctx, `
		SELECT s.state, (SELECT max(since) FROM joor.doubts WHERE account = $1 AND product_id = $2),
		       p.core, p.images, p.colors, p.prices, p.collections
		FROM joor.product_state AS s LEFT JOIN joor.products AS p USING (account, product_id)
		WHERE account = $1 AND product_id = $2`, account, productID,
	).Scan(&state, &doubtAt, &p.Content[catalog.Core], &p.Content[catalog.Images], &p.Content[catalog.Colors],
		&p.Content[catalog.Prices], &p.Content[catalog.Collections])
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	} else if err == nil {
		err = Decode(productID, state, doubtAt, &p.Product)
	}
	return &p, store.Wrap(err, "read the state of product %q", productID)
}

// InDoubt counts the products that wait for a re-walk, and names up to limit of
// them. last is the account's last re-walk, or nil.
func (s *Store) InDoubt(ctx context.Context, account string, last *reconcile.Run, limit int) (doubts reconcile.Doubts, err error) {
	var oldest pgtype.Timestamptz
	last = cmp.Or(last, &reconcile.Run{})
	err = s.DB.QueryRow(ctx, `
		WITH doubts AS (
			SELECT product_id, max(since) AS since, max(since) < $3 AND product_id IN (SELECT unnest($4::text[])) AS tried
			FROM joor.doubts WHERE account = $1 GROUP BY product_id)
		SELECT count(*), min(since), bool_and(tried) IS FALSE, ARRAY(SELECT product_id FROM doubts ORDER BY tried, since LIMIT $2)
		FROM doubts`,
		account, limit, last.BeganAt, last.ProductIDs).Scan(&doubts.Count, &oldest, &doubts.Untried, &doubts.IDs)
	doubts.Oldest = oldest.Time
	return doubts, store.Wrap(err, "find the products in doubt")
}
