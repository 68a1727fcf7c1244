// Package products is the one way to write the mirror's products. It also reads what the rules know of them.
package products

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"joorsync/internal/catalog"
	"joorsync/internal/store"
	"joorsync/internal/store/history"
)

// Store is the products in the mirror.
type Store struct {
	DB             *store.DB
	recentlyLocked sync.Map // the keys of products that another transaction held when last tried
}

// Tx is a transaction that holds the locks of some products.
type Tx struct {
	Conn     *pgx.Conn // for reads under the locks
	Writes   pgx.Batch // is sent ahead of the products, together with the commit
	Products map[store.Key]*Locked
}

// edit locks products, calls change, and commits their new state, their history, their rows of
// the feed and whatever change has queued. It waits a second at most for a lock.
//
// It starts over when it loses a race, such as to create a product, so change may run more than once.
func (s *Store) edit(ctx context.Context, keys []store.Key, change func(*Tx) error) error {
	keys = slices.Compact(slices.SortedFunc(slices.Values(keys), store.Key.Compare))
	conn, err := s.DB.Acquire(ctx)
	if err != nil {
		return err
	}
	defer conn.Release() // closes a connection that is left in a transaction

	const maxAttempts = 20
	for attempt := 1; ; attempt++ {
		tx := &Tx{Conn: conn.Conn()}
		if err = tx.lock(ctx, keys); err == nil {
			err = change(tx)
		}
		if err == nil {
			err = tx.commit(ctx, keys)
		}
		if err == nil {
			return nil
		}
		_, rollbackErr := conn.Exec(ctx, `ROLLBACK`)
		if rollbackErr != nil || attempt == maxAttempts || !store.HasCode(err, store.UniqueViolation, store.RolledBack) {
			return err
		}
	}
}

func (tx *Tx) lock(ctx context.Context, keys []store.Key) error {
	tx.Products = make(map[store.Key]*Locked, len(keys))
	for _, k := range keys {
		tx.Products[k] = &Locked{}
	}
	var begin pgx.Batch
	begin.Queue(`BEGIN ISOLATION LEVEL READ COMMITTED`)
	// The second setting frees the locks of a worker whose network has gone silent.
	begin.Queue(`SELECT set_config('lock_timeout', '1s', true), set_config('idle_in_transaction_session_timeout', '30s', true)`)
	accounts, ids := store.Columns(keys)
	// LATERAL makes this one index probe for each key, in the order of the keys.
	begin.Queue(`
		SELECT k.n - 1, p.state, p.doubt_at, p.revision
		FROM unnest($1::text[], $2::text[]) WITH ORDINALITY AS k (account, id, n),
		LATERAL (SELECT state, doubt_at, revision FROM joor.product_state
		         WHERE account = k.account AND product_id = k.id FOR UPDATE) AS p`,
		accounts, ids,
	).Query(func(rows pgx.Rows) error {
		var (
			i        int
			state    pgtype.DriverBytes
			doubtAt  pgtype.Timestamptz
			revision int64
		)
		_, err := pgx.ForEachRow(rows, []any{&i, &state, &doubtAt, &revision}, func() error {
			p := tx.Products[keys[i]]
			err := Decode(keys[i].ID, state, doubtAt, &p.Product)
			p.Before, p.recorded, p.revision, p.exists = p.Product, p.Product, revision, true
			return err
		})
		return err
	})
	return tx.Conn.SendBatch(ctx, &begin).Close()
}

// Decode reads the two columns of joor.product_state that hold a catalog.Product.
func Decode(id string, state []byte, doubtAt pgtype.Timestamptz, p *catalog.Product) error {
	p.DoubtAt = doubtAt.Time
	if err := json.Unmarshal(state, p); err != nil {
		return fmt.Errorf("the state of product %q cannot be read: %w", id, err)
	}
	return nil
}

const (
	insertProduct = `
		INSERT INTO joor.product_state
			(account, product_id, live, shown, version_at, doubt_at, state, core, images, colors, prices, collections, revision)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)`
	// PostgreSQL does not write a large part again if it keeps its value.
	updateProduct = `
		UPDATE joor.product_state
		SET live = $3, shown = $4, version_at = $5, doubt_at = $6, state = $7,
		    core = coalesce($8, core), images = coalesce($9, images), colors = coalesce($10, colors),
		    prices = coalesce($11, prices), collections = coalesce($12, collections), revision = $13
		WHERE account = $1 AND product_id = $2`
)

func (tx *Tx) commit(ctx context.Context, keys []store.Key) error {
	keys = slices.DeleteFunc(slices.Clone(keys), func(k store.Key) bool {
		p := tx.Products[k]
		return p.Product == p.Before && len(p.revisions) == 0
	})
	var log history.Log
	for _, k := range keys {
		p := tx.Products[k]
		if p.bypassedHistory() {
			return fmt.Errorf("product %q was changed without its history, which is a bug in joorsync", k.ID)
		}
		for i, revision := range p.revisions {
			log.Add(k, p.revision+1+int64(i), revision)
		}
	}
	log.QueueValues(&tx.Writes)
	for _, k := range keys {
		if err := tx.queueProduct(k, tx.Products[k]); err != nil {
			return err
		}
	}
	log.QueueRevisions(&tx.Writes)
	tx.Writes.Queue(`COMMIT`)
	return tx.Conn.SendBatch(ctx, &tx.Writes).Close()
}

func (tx *Tx) queueProduct(k store.Key, p *Locked) error {
	state, err := json.Marshal(&p.Product)
	if err != nil {
		return fmt.Errorf("write the state of product %q: %w", k.ID, err)
	}
	statement := insertProduct
	if p.exists {
		statement = updateProduct
	}
	revision := p.revision + int64(max(len(p.revisions), 1)) // the mirror refuses a write that does not raise it
	tx.Writes.Queue(statement, k.Account, k.ID, p.Live(), int16(p.Shown()), store.OrNull(p.Version), store.OrNull(p.DoubtAt), state,
		p.content[catalog.Core], p.content[catalog.Images], p.content[catalog.Colors],
		p.content[catalog.Prices], p.content[catalog.Collections], revision)
	return nil
}
