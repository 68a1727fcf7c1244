package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
)

// suspects returns the products of a batch that were locked when last tried.
// To wait for those again would tie up a connection for each of their
// deliveries, and so hold up every other product.
func (s *Store) suspects(batch []*pending) (keys []key) {
	for _, p := range batch {
		if _, ok := s.lockedBefore.Load(p.productKey()); ok {
			keys = append(keys, p.productKey())
		}
	}
	return keys
}

// setAsideLocked asks, without waiting, which of these products another
// transaction holds. It marks their deliveries as busy and returns the
// others: all of them, if it cannot tell.
func (s *Store) setAsideLocked(ctx context.Context, batch []*pending, products []key) []*pending {
	if len(products) == 0 {
		return batch
	}
	locked, err := s.lockedAmong(ctx, products)
	if err != nil {
		return batch
	}
	for _, k := range products {
		if locked[k] {
			s.lockedBefore.Store(k, nil)
		} else {
			s.lockedBefore.Delete(k)
		}
	}
	return slices.DeleteFunc(slices.Clone(batch), func(p *pending) bool {
		if p.touchesProduct() && locked[p.productKey()] {
			p.setAside(fmt.Errorf("product %q is locked by another transaction in the mirror", p.event.ProductID))
		}
		return p.receipt.Busy
	})
}

func (s *Store) lockedAmong(ctx context.Context, keys []key) (map[key]bool, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second) // the whole table may be locked
	defer cancel()
	accounts, ids := columns(keys)
	rows, _ := s.pool.Query(ctx, `
		SELECT account, id FROM unnest($1::text[], $2::text[]) AS k (account, id)
		WHERE EXISTS (SELECT FROM joor.product_state WHERE account = k.account AND product_id = k.id)
		AND NOT EXISTS (SELECT FROM joor.product_state WHERE account = k.account AND product_id = k.id FOR UPDATE SKIP LOCKED)`,
		accounts, ids)
	locked := map[key]bool{}
	var k key
	_, err := pgx.ForEachRow(rows, []any{&k.account, &k.id}, func() error {
		locked[k] = true
		return nil
	})
	return locked, err
}
