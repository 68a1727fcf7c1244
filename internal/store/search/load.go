package search

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"joorsync/internal/catalog"
	"joorsync/internal/catalog/match"
	"joorsync/internal/store"

	"github.com/go-json-experiment/json/jsontext"
)

// Product is a row of joor.products, or what a deleted product last was. Its
// parts are never decoded, so no digit of a number is lost.
type Product struct {
	Account     string         `json:"account"`
	ProductID   string         `json:"product_id"`
	VersionAt   time.Time      `json:"version_at"`
	DeletedAt   time.Time      `json:"deleted_at,omitzero"`
	Core        jsontext.Value `json:"core"`
	Images      jsontext.Value `json:"images"`
	Colors      jsontext.Value `json:"colors"`
	Prices      jsontext.Value `json:"prices"`
	Collections jsontext.Value `json:"collections"`
}

// Key names the product.
func (p Product) Key() store.Key { return store.Key{Account: p.Account, ID: p.ProductID} }

// Parts returns the JSON of each part.
func (p Product) Parts() [catalog.NumParts][]byte {
	return [...][]byte{p.Core, p.Images, p.Colors, p.Prices, p.Collections}
}

// Text returns what a query looks at.
func (p Product) Text() (match.Text, error) { return match.TextOf(p.ProductID, p.Parts()) }

func (p Product) size() (bytes int) {
	for _, part := range p.Parts() {
		bytes += len(part)
	}
	return bytes
}

// State says whether live products are wanted, deleted ones, or both.
type State int

// The states.
const (
	Live State = iota
	Deleted
	LiveOrDeleted
)

// condition goes after a WHERE clause, for a relation with the column live.
func (s State) condition() string {
	return [...]string{Live: ` AND live`, Deleted: ` AND NOT live`, LiveOrDeleted: ``}[s]
}

// load reads products as they were at a time, which is zero for now. It leaves out those that were not in
// the state. It stops once their JSON has reached maxBytes, so it also tells how many keys it got through.
func load(ctx context.Context, db store.Querier, keys []store.Key, state State, at time.Time, maxBytes int) (found []Product, done int, err error) {
	accounts, ids := store.Columns(keys)
	source, args := `(SELECT *, NULL::timestamptz AS deleted_at FROM joor.products)`, []any{len(keys), maxBytes, accounts, ids}
	if state != Live || !at.IsZero() {
		source = `(SELECT *, CASE WHEN NOT live THEN changed_at END AS deleted_at FROM joor.revisions_at(coalesce($5::timestamptz, 'infinity')) WHERE true` + state.condition() + `)`
		args = append(args, store.OrNull(at))
	}
	rows, _ := db.Query(ctx, store.WithinBytes(`n, bytes IS NOT NULL, version_at, deleted_at, core, images, colors, prices, collections`, `
		SELECT *, octet_length(core) + octet_length(images) + octet_length(colors) + octet_length(prices) + octet_length(collections) AS bytes
		FROM (SELECT version_at, deleted_at, core::text, images::text, colors::text, prices::text, collections::text
		      FROM `+source+` AS p WHERE account = ($3::text[])[n] AND product_id = ($4::text[])[n] OFFSET 0) AS p`), args...)
	var (
		exists               bool
		versionAt, deletedAt pgtype.Timestamptz
		parts                [catalog.NumParts][]byte
	)
	_, err = pgx.ForEachRow(rows, []any{&done, &exists, &versionAt, &deletedAt, &parts[0], &parts[1], &parts[2], &parts[3], &parts[4]}, func() error {
		if k := keys[done-1]; exists {
			found = append(found, Product{k.Account, k.ID, versionAt.Time, deletedAt.Time, parts[0], parts[1], parts[2], parts[3], parts[4]})
		}
		return nil
	})
	return found, done, store.Wrap(err, "read products")
}

// Get returns one product as it was at a time, which is zero for now. If it was not in the state, the error is store.ErrNotFound.
func Get(ctx context.Context, db store.Querier, k store.Key, state State, at time.Time) (Product, error) {
	found, _, err := load(ctx, db, []store.Key{k}, state, at, 1)
	if err != nil {
		return Product{}, err
	} else if len(found) == 0 {
		return Product{}, store.ErrNotFound
	}
	return found[0], nil
}
