package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"joorsync/internal/catalog"
)

// key names a product or a delivery within its account.
type key struct{ account, id string }

func keyOf(d catalog.Delivery) key { return key{d.Account, d.ID} }

func (k key) compare(other key) int {
	return cmp.Or(cmp.Compare(k.account, other.account), cmp.Compare(k.id, other.id))
}

// columns splits keys into the two arrays that unnest takes.
func columns(keys []key) (accounts, ids []string) {
	accounts, ids = make([]string, len(keys)), make([]string, len(keys))
	for i, k := range keys {
		accounts[i], ids[i] = k.account, k.id
	}
	return accounts, ids
}

func keysOf(account string, ids []string) []key {
	keys := make([]key, len(ids))
	for i, id := range ids {
		keys[i] = key{account, id}
	}
	return keys
}

// rowSource is a pool or a connection.
type rowSource interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

// productTx is a transaction that holds the locks of a set of products.
type productTx struct {
	conn     *pgx.Conn // for reads under the locks
	writes   pgx.Batch // sent together with the products and the commit
	products map[key]*lockedProduct
}

type lockedProduct struct {
	catalog.Product
	before  catalog.Product
	stored  bool
	content [catalog.NumParts][]byte // nil where the stored content stays
}

// store has these parts take their content from a refold.
func (p *lockedProduct) store(parts catalog.Parts, content [catalog.NumParts][]byte) {
	for part := range parts.All() {
		p.content[part] = content[part]
	}
}

// apply folds a change into a locked product.
func (t *productTx) apply(k key, c catalog.Change) catalog.Result {
	p := t.products[k]
	result, replaced := p.Apply(c)
	for part := range replaced.All() {
		p.content[part] = c.Content[part].JSON
	}
	return result
}

// withProducts is the one way to write products. It locks them, calls edit,
// and commits their new state and feed rows along with whatever edit queued.
//
// It starts over when it loses a race, such as to create a product, so edit
// may run more than once. It waits a second at most for a lock.
func (s *Store) withProducts(ctx context.Context, keys []key, edit func(*productTx) error) error {
	keys = slices.Compact(slices.SortedFunc(slices.Values(keys), key.compare)) // one order for all, against deadlocks
	conn, err := s.pool.Acquire(ctx)
	if err != nil {
		return err
	}
	defer conn.Release() // closes a connection that is left in a transaction

	const maxAttempts = 20
	for attempt := 1; ; attempt++ {
		t := &productTx{conn: conn.Conn()}
		if err = t.lock(ctx, keys); err == nil {
			err = edit(t)
		}
		if err == nil {
			err = t.commit(ctx, keys)
		}
		if err == nil {
			return nil
		}
		_, rollbackErr := conn.Exec(ctx, `ROLLBACK`)
		if rollbackErr != nil || attempt == maxAttempts || !hasCode(err, uniqueViolation, rolledBack) {
			return err
		}
	}
}

func (t *productTx) lock(ctx context.Context, keys []key) error {
	t.products = make(map[key]*lockedProduct, len(keys))
	for _, k := range keys {
		t.products[k] = &lockedProduct{}
	}
	var begin pgx.Batch
	begin.Queue(`BEGIN ISOLATION LEVEL READ COMMITTED`)
	// The second setting frees the locks of a worker whose network has gone silent.
	begin.Queue(`SELECT set_config('lock_timeout', '1s', true), set_config('idle_in_transaction_session_timeout', '30s', true)`)
	accounts, ids := columns(keys)
	// LATERAL makes this one index probe for each key, in the order of the keys.
	begin.Queue(`
		SELECT k.n - 1, p.state, p.doubt_at
		FROM unnest($1::text[], $2::text[]) WITH ORDINALITY AS k (account, id, n),
		LATERAL (SELECT state, doubt_at FROM joor.product_state
		         WHERE account = k.account AND product_id = k.id FOR UPDATE) AS p`,
		accounts, ids,
	).Query(func(rows pgx.Rows) error {
		var (
			i       int
			state   pgtype.DriverBytes
			doubtAt pgtype.Timestamptz
		)
		_, err := pgx.ForEachRow(rows, []any{&i, &state, &doubtAt}, func() error {
			p := t.products[keys[i]]
			if err := decodeProduct(keys[i].id, state, doubtAt, &p.Product); err != nil {
				return err
			}
			p.before, p.stored = p.Product, true
			return nil
		})
		return err
	})
	return t.conn.SendBatch(ctx, &begin).Close()
}

// decodeProduct reads the two columns that hold a product's state.
func decodeProduct(id string, state []byte, doubtAt pgtype.Timestamptz, p *catalog.Product) error {
	p.DoubtAt = doubtAt.Time.UTC()
	if err := json.Unmarshal(state, p); err != nil {
		return fmt.Errorf("the state of product %q cannot be read: %w", id, err)
	}
	return nil
}

const (
	insertProduct = `
		INSERT INTO joor.product_state
			(account, product_id, live, shown, version_at, doubt_at, state, core, images, colors, prices, collections)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)`
	// A part that is kept is not rewritten: its out-of-line value is shared.
	updateProduct = `
		UPDATE joor.product_state
		SET live = $3, shown = $4, version_at = $5, doubt_at = $6, state = $7,
		    core = coalesce($8, core), images = coalesce($9, images), colors = coalesce($10, colors),
		    prices = coalesce($11, prices), collections = coalesce($12, collections)
		WHERE account = $1 AND product_id = $2`
)

func (t *productTx) commit(ctx context.Context, keys []key) error {
	var feed feedRows
	for _, k := range keys {
		p := t.products[k]
		if p.Product == p.before {
			continue
		}
		state, err := json.Marshal(&p.Product)
		if err != nil {
			return fmt.Errorf("write the state of product %q: %w", k.id, err)
		}
		statement := insertProduct
		if p.stored {
			statement = updateProduct
		}
		t.writes.Queue(statement, k.account, k.id, p.Live(), int16(p.Shown()), orNull(p.Version), orNull(p.DoubtAt), state,
			p.content[catalog.Core], p.content[catalog.Images], p.content[catalog.Colors],
			p.content[catalog.Prices], p.content[catalog.Collections])
		feed.add(k, &p.before, &p.Product)
	}
	feed.queue(&t.writes)
	t.writes.Queue(`COMMIT`)
	return t.conn.SendBatch(ctx, &t.writes).Close()
}

func orNull(t time.Time) pgtype.Timestamptz { return pgtype.Timestamptz{Time: t, Valid: !t.IsZero()} }
