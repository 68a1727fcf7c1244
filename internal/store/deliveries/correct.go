package deliveries

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"joorsync/internal/catalog"
	"joorsync/internal/store"
	"joorsync/internal/store/products"
)

// backdateAll handles repeats that arrived before the copy in the ledger. It leaves
// each product as it would be if the earlier copy had been applied.
func backdateAll(ctx context.Context, tx *products.Tx, batch []*pending) error {
	for _, p := range slices.SortedFunc(slices.Values(batch), func(a, b *pending) int { return a.key().Compare(b.key()) }) {
		if err := backdate(ctx, tx, p); err != nil {
			return err
		}
	}
	return nil
}

func backdate(ctx context.Context, tx *products.Tx, p *pending) error {
	late := p.change()
	err := tx.Conn.QueryRow(ctx, `
		UPDATE joor.ledger SET received_at = $3
		FROM (SELECT received_at AS late FROM joor.ledger WHERE account = $1 AND delivery_id = $2 FOR UPDATE) AS before
		WHERE account = $1 AND delivery_id = $2 AND late > $3 RETURNING late`,
		p.Account, p.ID, p.ReceivedAt).Scan(&late.ArrivedAt)
	if errors.Is(err, pgx.ErrNoRows) { // a still earlier copy has come meanwhile
		return nil
	} else if err != nil || p.receipt.Outcome == catalog.OutcomeFailed || p.receipt.Outcome == catalog.OutcomeIgnored {
		return err
	}
	rebuilt, complete, err := rebuild(ctx, tx, p.product(), p.change().RebuildFrom())
	if err != nil {
		return err
	}
	product := tx.Products[p.product()]
	before := product.Product
	if complete {
		next := before
		replaced := next.Backdate(late, rebuilt)
		product.Set(next, rebuilt.ContentOf(replaced), late.Origin())
	}
	if changed := product.Diff(&before) != 0; changed || !complete {
		product.Doubt(late.ArrivedAt)
		p.receipt.Warnings = append(slices.Clone(p.receipt.Warnings),
			"a copy that arrived later was applied first, so its product has been settled again")
		recorded := p.receipt.Result
		recorded.Repeat, recorded.RecordedAt = false, time.Time{}
		tx.Writes.Queue(`UPDATE joor.ledger SET result = $3 WHERE account = $1 AND delivery_id = $2`, p.Account, p.ID, recorded)
	}
	return nil
}

// CorrectFutureVersions rebuilds the products that were stored with a version
// far ahead of now, since such a version would win over every later change.
func (s *Store) CorrectFutureVersions(ctx context.Context, now time.Time) error {
	ahead, err := store.All[store.Key](s.DB.Query(ctx, `SELECT account, product_id FROM joor.product_state WHERE version_at > $1`, now))
	if err != nil {
		return err
	}
	return products.Batch[store.Key]{
		Store:   s.Products,
		Product: func(k store.Key) store.Key { return k },
		Edit: func(tx *products.Tx, _ []store.Key) error {
			for k, product := range tx.Products {
				rebuilt, _, err := rebuild(ctx, tx, k, time.Time{})
				if err != nil {
					return err
				}
				next := product.Product
				replaced := next.CorrectFutureVersions(now, rebuilt)
				source := catalog.Source{Kind: catalog.FromDelivery}
				for part := range replaced.All() {
					source.ID = next.Parts[part].Source
				}
				product.Set(next, rebuilt.ContentOf(replaced), source)
			}
			return nil
		},
		SetAside: func(store.Key, error) error { return nil }, // the next start tries again
	}.WriteInChunks(ctx, ahead)
}

// rebuild applies a product's deliveries since a time to an empty product.
// complete is false if the body of one has been pruned.
func rebuild(ctx context.Context, tx *products.Tx, product store.Key, since time.Time) (rebuilt *catalog.Rebuilt, complete bool, err error) {
	rows, _ := tx.Conn.Query(ctx, `
		SELECT delivery_id, received_at, body FROM joor.ledger
		WHERE account = $1 AND product_id = $2 AND received_at >= $3 AND outcome NOT IN ('failed', 'ignored')`,
		product.Account, product.ID, since)
	var (
		c    catalog.Change
		body []byte
	)
	rebuilt, complete = &catalog.Rebuilt{}, true
	_, err = pgx.ForEachRow(rows, []any{&c.Source, &c.ArrivedAt, &body}, func() (unreadable error) {
		if c.Event, unreadable = catalog.Parse(body); unreadable == nil {
			rebuilt.Add(c)
		} else {
			complete = false
		}
		return nil
	})
	return rebuilt, complete, err
}
