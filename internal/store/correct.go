package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"joorsync/internal/catalog"
)

// backdateTogether is for repeats that arrived before the copy that the ledger
// has. It leaves each product as it would be had the earlier one been applied.
func (s *Store) backdateTogether(ctx context.Context, batch []*pending) error {
	return s.withProducts(ctx, productsOf(batch, (*pending).product), func(t *productTx) error {
		for _, p := range slices.SortedFunc(slices.Values(batch), func(a, b *pending) int { return a.key().compare(b.key()) }) {
			if err := t.backdate(ctx, p); err != nil {
				return err
			}
		}
		return nil
	})
}

func (t *productTx) backdate(ctx context.Context, p *pending) error {
	late := p.change()
	err := t.conn.QueryRow(ctx, `
		UPDATE joor.ledger SET received_at = $3
		FROM (SELECT received_at AS late FROM joor.ledger WHERE account = $1 AND delivery_id = $2 FOR UPDATE) AS before
		WHERE account = $1 AND delivery_id = $2 AND late > $3 RETURNING late AT TIME ZONE 'UTC'`,
		p.Account, p.ID, p.ReceivedAt).Scan(&late.ArrivedAt)
	if errors.Is(err, pgx.ErrNoRows) { // a still earlier copy has come meanwhile
		return nil
	} else if err != nil || p.receipt.Outcome == catalog.OutcomeFailed || p.receipt.Outcome == catalog.OutcomeIgnored {
		return err
	}

	again, whole, err := t.refold(ctx, p.productKey(), p.change().RivalsSince())
	if err != nil {
		return err
	}
	product := t.products[p.productKey()]
	before := product.Product
	if whole {
		product.store(product.Backdate(late, again), again.Content)
	}
	if changed := product.Diff(&before) != 0; changed || !whole {
		product.Doubt(late.ArrivedAt)
		p.receipt.Warnings = append(slices.Clone(p.receipt.Warnings),
			"a copy that arrived later was applied first, so its product has been settled again")
		recorded := p.receipt.Result
		recorded.Repeat, recorded.RecordedAt = false, time.Time{}
		t.writes.Queue(`UPDATE joor.ledger SET result = $3 WHERE account = $1 AND delivery_id = $2`, p.Account, p.ID, recorded)
	}
	return nil
}

// refold folds a product's deliveries from a time on. It is whole unless a body has been pruned.
func (t *productTx) refold(ctx context.Context, product key, since time.Time) (again *catalog.Refold, whole bool, err error) {
	rows, _ := t.conn.Query(ctx, `
		SELECT delivery_id, received_at AT TIME ZONE 'UTC', body FROM joor.ledger
		WHERE account = $1 AND product_id = $2 AND received_at >= $3 AND outcome NOT IN ('failed', 'ignored')`,
		product.account, product.id, since)
	var (
		c    catalog.Change
		body []byte
	)
	again, whole = &catalog.Refold{}, true
	_, err = pgx.ForEachRow(rows, []any{&c.Source, &c.ArrivedAt, &body}, func() (unreadable error) {
		if c.Event, unreadable = catalog.Parse(body); unreadable == nil {
			again.Add(c)
		} else {
			whole = false
		}
		return nil
	})
	return again, whole, err
}

// Migrate brings the tables up to date, and then frees the products that a
// version far ahead has frozen. 0.1.0 stores those, also during a rolling upgrade.
func (s *Store) Migrate(ctx context.Context) error {
	if err := s.database.Migrate(ctx); err != nil {
		return err
	}
	if err := s.thaw(ctx, catalog.Arrival(time.Now())); err != nil {
		return fmt.Errorf("mend versions that lie in the future: %w", err)
	}
	return nil
}

func (s *Store) thaw(ctx context.Context, now time.Time) error {
	rows, _ := s.pool.Query(ctx, `SELECT account, product_id FROM joor.product_state WHERE version_at > $1`, now)
	ahead, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (k key, err error) {
		err = row.Scan(&k.account, &k.id)
		return k, err
	})
	write := batchWrite[key]{
		store:   s,
		product: func(k key) (key, bool) { return k, true },
		together: func(keys []key) error {
			return s.withProducts(ctx, keys, func(t *productTx) error {
				for k, product := range t.products {
					again, _, err := t.refold(ctx, k, time.Time{})
					if err != nil {
						return err
					}
					product.store(product.Thaw(now, again), again.Content)
				}
				return nil
			})
		},
		setAside: func(key, error) error { return nil }, // until the next start
	}
	for keys := range slices.Chunk(ahead, 100) {
		if err == nil {
			err = write.run(ctx, keys)
		}
	}
	return err
}
