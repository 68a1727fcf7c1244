package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
)

// batchWrite writes deliveries, export rows or decisions so that one product
// cannot hold up the others, whatever error it causes.
type batchWrite[T any] struct {
	store    *Store
	product  func(T) (k key, touched bool)
	together func([]T) error      // writes in one transaction
	setAside func(T, error) error // is told of each item that cannot be written, and why
}

func (w batchWrite[T]) run(ctx context.Context, batch []T) error {
	// To wait again for a product that was locked when last tried would tie up a
	// connection for each of its deliveries, and so hold up every other product.
	recentlyLocked := slices.DeleteFunc(productsOf(batch, w.product), func(k key) bool {
		_, was := w.store.lockedBefore.Load(k)
		return !was
	})
	batch, err := w.withoutLocked(ctx, batch, recentlyLocked)
	if err != nil {
		return err
	}
	return w.write(ctx, batch)
}

// write halves a batch that fails, until the cause stands alone. No error says
// whether a product or the whole mirror is to blame, since a trigger can raise
// any. So it asks whether the mirror takes a write that has no product in it.
func (w batchWrite[T]) write(ctx context.Context, batch []T) error {
	if len(batch) == 0 {
		return nil
	}
	err := w.together(batch)
	if err == nil || ctx.Err() != nil {
		return err
	}
	if hasCode(err, lockTimedOut) { // to ask is quicker than to wait for the lock in each half
		if rest, err := w.withoutLocked(ctx, batch, productsOf(batch, w.product)); err != nil {
			return err
		} else if len(rest) < len(batch) {
			return w.write(ctx, rest)
		}
	}
	if !w.store.takesWrites(ctx) {
		return err
	}
	if len(batch) > 1 {
		if err := w.write(ctx, batch[:len(batch)/2]); err != nil {
			return err
		}
		return w.write(ctx, batch[len(batch)/2:])
	}
	if err = w.together(batch); err == nil || ctx.Err() != nil { // the mirror may have been away for a moment
		return err
	}
	return w.setAside(batch[0], err)
}

// takesWrites reports whether the tables that every write needs are there, unlocked and writable.
func (s *Store) takesWrites(ctx context.Context) bool {
	var probe pgx.Batch // one implicit transaction
	probe.Queue(`SELECT set_config('lock_timeout', '1s', true)`)
	probe.Queue(`INSERT INTO joor.product_state (live) SELECT true WHERE false`)
	probe.Queue(`UPDATE joor.product_state SET live = live WHERE false`)
	probe.Queue(`INSERT INTO joor.ledger (outcome) SELECT '' WHERE false`)
	probe.Queue(`INSERT INTO joor.changes (deleted) SELECT true WHERE false`)
	return s.pool.SendBatch(ctx, &probe).Close() == nil
}

// productsOf lists the products that a batch touches.
func productsOf[T any](batch []T, product func(T) (key, bool)) (keys []key) {
	for _, item := range batch {
		if k, touched := product(item); touched {
			keys = append(keys, k)
		}
	}
	return keys
}

// withoutLocked asks, without waiting, which of these products another
// transaction holds. It sets their items aside and returns the others: all of
// them, if it cannot tell.
func (w batchWrite[T]) withoutLocked(ctx context.Context, batch []T, products []key) (rest []T, _ error) {
	if len(products) == 0 {
		return batch, nil
	}
	locked, err := w.store.lockedAmong(ctx, products)
	if err != nil {
		return batch, nil
	}
	for _, k := range products {
		if locked[k] {
			w.store.lockedBefore.Store(k, nil)
		} else {
			w.store.lockedBefore.Delete(k)
		}
	}
	for _, item := range batch {
		if k, touched := w.product(item); !touched || !locked[k] {
			rest = append(rest, item)
		} else if err := w.setAside(item, fmt.Errorf("product %q is locked by another transaction in the mirror", k.id)); err != nil {
			return nil, err
		}
	}
	return rest, nil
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
