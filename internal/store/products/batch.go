package products

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"joorsync/internal/store"
)

// Batch writes deliveries, export rows or decisions. A product that fails does not hold up the others.
type Batch[T any] struct {
	Store    *Store
	Product  func(T) store.Key    // its ID is empty for an item that is about no product
	Edit     func(*Tx, []T) error // changes the items' locked products; it may be called again for the same items
	SetAside func(T, error) error // is called with each item that cannot be written, and the cause
}

// Write writes the items, in one transaction if it can. It fails only if the
// mirror takes no write at all, and may then have written some.
func (b Batch[T]) Write(ctx context.Context, items []T) error {
	// Waiting again for a product that is still locked would tie up a connection
	// for each of its deliveries, until none is left for other products.
	recentlyLocked := slices.DeleteFunc(b.keys(items), func(k store.Key) bool {
		_, was := b.Store.recentlyLocked.Load(k)
		return !was
	})
	items, err := b.withoutLocked(ctx, items, recentlyLocked)
	if err != nil {
		return err
	}
	return b.writeOrSplit(ctx, items)
}

// WriteInChunks is Write for any number of items, a hundred at a time.
func (b Batch[T]) WriteInChunks(ctx context.Context, items []T) error {
	for chunk := range slices.Chunk(items, 100) {
		if err := b.Write(ctx, chunk); err != nil {
			return err
		}
	}
	return nil
}

// writeOrSplit halves a batch that fails, until it finds the item that causes it. A user's trigger can
// raise any error, so takesWrites is what tells whether one product or the whole mirror is at fault.
func (b Batch[T]) writeOrSplit(ctx context.Context, items []T) error {
	if len(items) == 0 {
		return nil
	}
	try := func() error { return b.Store.edit(ctx, b.keys(items), func(tx *Tx) error { return b.Edit(tx, items) }) }
	err := try()
	if err == nil || ctx.Err() != nil {
		return err
	}
	if store.HasCode(err, store.LockTimedOut) { // asking which are locked is quicker than waiting in each half
		if rest, err := b.withoutLocked(ctx, items, b.keys(items)); err != nil {
			return err
		} else if len(rest) < len(items) {
			return b.writeOrSplit(ctx, rest)
		}
	}
	if !b.Store.takesWrites(ctx) {
		return err
	}
	if half := len(items) / 2; half > 0 {
		if err := b.writeOrSplit(ctx, items[:half]); err != nil {
			return err
		}
		return b.writeOrSplit(ctx, items[half:])
	}
	if err = try(); err == nil || ctx.Err() != nil { // the mirror may have been down for a moment
		return err
	}
	return b.SetAside(items[0], err)
}

// takesWrites reports whether the tables that every write needs are there, unlocked and writable.
func (s *Store) takesWrites(ctx context.Context) bool {
	var probe pgx.Batch // one implicit transaction
	probe.Queue(`SELECT set_config('lock_timeout', '1s', true)`)
	probe.Queue(`INSERT INTO joor.product_state (live) SELECT true WHERE false`)
	probe.Queue(`UPDATE joor.product_state SET live = live WHERE false`)
	probe.Queue(`INSERT INTO joor.ledger (outcome) SELECT '' WHERE false`)
	probe.Queue(`INSERT INTO joor.changes (deleted) SELECT true WHERE false`)
	probe.Queue(`INSERT INTO joor.revisions (live) SELECT true WHERE false`)
	probe.Queue(`INSERT INTO joor.past_values (part) SELECT 0 WHERE false`)
	return s.DB.SendBatch(ctx, &probe).Close() == nil
}

// keys lists the products that some items are about.
func (b Batch[T]) keys(items []T) (keys []store.Key) {
	for _, item := range items {
		if k := b.Product(item); k.ID != "" {
			keys = append(keys, k)
		}
	}
	return keys
}

// withoutLocked asks, without waiting, which of these products another transaction
// holds. It sets their items aside and returns the rest. If it cannot ask, it returns all.
func (b Batch[T]) withoutLocked(ctx context.Context, items []T, products []store.Key) (rest []T, _ error) {
	if len(products) == 0 {
		return items, nil
	}
	locked, err := b.Store.lockedAmong(ctx, products)
	if err != nil {
		return items, nil
	}
	for _, k := range products {
		if slices.Contains(locked, k) {
			b.Store.recentlyLocked.Store(k, nil)
		} else {
			b.Store.recentlyLocked.Delete(k)
		}
	}
	for _, item := range items {
		if k := b.Product(item); !slices.Contains(locked, k) {
			rest = append(rest, item)
		} else if err := b.SetAside(item, fmt.Errorf("product %q is locked by another transaction in the mirror", k.ID)); err != nil {
			return nil, err
		}
	}
	return rest, nil
}

func (s *Store) lockedAmong(ctx context.Context, keys []store.Key) ([]store.Key, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second) // the whole table may be locked
	defer cancel()
	accounts, ids := store.Columns(keys)
	return store.All[store.Key](s.DB.Query(ctx, `
		SELECT account, id FROM unnest($1::text[], $2::text[]) AS k (account, id)
		WHERE EXISTS (SELECT FROM joor.product_state WHERE account = k.account AND product_id = k.id)
		AND NOT EXISTS (SELECT FROM joor.product_state WHERE account = k.account AND product_id = k.id FOR UPDATE SKIP LOCKED)`,
		accounts, ids))
}
