package store

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
)

// Doubts describes an account's products in doubt.
type Doubts struct {
	Count   int
	Oldest  time.Time // zero if there are none
	Untried bool      // the last re-walk did not cover them all
	IDs     []string  // those that it did not cover come first, and then the longest in doubt
}

// ProductsInDoubt counts the products that await a re-walk, and names up to
// limit of them. last is the account's last re-walk, if it has had one.
func (s *Store) ProductsInDoubt(ctx context.Context, account string, last *Run, limit int) (Doubts, error) {
	var (
		doubts Doubts
		oldest pgtype.Timestamptz
	)
	if last == nil {
		last = &Run{}
	}
	err := s.pool.QueryRow(ctx, `
		WITH doubts AS (
			SELECT product_id, max(since) AS since, max(since) < $3 AND product_id IN (SELECT unnest($4::text[])) AS tried
			FROM joor.doubts WHERE account = $1 GROUP BY product_id)
		SELECT count(*), min(since), bool_and(tried) IS FALSE, ARRAY(SELECT product_id FROM doubts ORDER BY tried, since LIMIT $2)
		FROM doubts`,
		account, limit, last.BeganAt, last.ProductIDs).Scan(&doubts.Count, &oldest, &doubts.Untried, &doubts.IDs)
	if err != nil {
		return doubts, fmt.Errorf("find the products in doubt: %w", err)
	}
	doubts.Oldest = oldest.Time
	return doubts, nil
}
