package joorsim

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// Parts names the columns of joor.products that hold content, in the order of
// Fingerprint.Parts.
var Parts = [...]string{"core", "images", "colors", "prices", "collections"}

// Fingerprint is the version and hashes of one product. Key order and spacing do not affect them.
type Fingerprint struct {
	Version int64 // Unix microseconds
	Parts   [len(Parts)]uint64
}

// Snapshot is the live products of a catalog or of a copy of it, by ID.
type Snapshot map[string]Fingerprint

// Snapshot returns the catalog as it is now.
func (c *Catalog) Snapshot() Snapshot {
	snapshot := Snapshot{}
	for _, e := range c.live(nil, noLimit) {
		snapshot[productID(e.index)] = c.render(e.index, e.state).fingerprint()
	}
	return snapshot
}

// Querier is a pgx connection, pool or transaction.
type Querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

// ReadMirror reads an account's products through the mirror's public view, as
// any consumer would: those with the given IDs, or all. It leaves out the fields
// that ExportStyle.Extra adds, so they never count as a difference.
func ReadMirror(ctx context.Context, db Querier, account string, ids ...string) (Snapshot, error) {
	snapshot := Snapshot{}
	err := scanMirror(ctx, db, account, ids, func(id string, product content) { snapshot[id] = product.fingerprint() })
	if err != nil {
		return nil, err
	}
	return snapshot, nil
}

// scanMirror calls visit for each product that ReadMirror would return.
func scanMirror(ctx context.Context, db Querier, account string, ids []string, visit func(id string, product content)) error {
	rows, _ := db.Query(ctx, `
		SELECT product_id, version_at, core::text, images::text, colors::text, prices::text, collections::text
		FROM joor.products WHERE account = $1 AND ($2::text[] IS NULL OR product_id = ANY ($2))`, account, ids)
	var (
		id      string
		version time.Time
		parts   [len(Parts)][]byte
	)
	// ForEachRow reports the query's error too.
	_, err := pgx.ForEachRow(rows, []any{&id, &version, &parts[0], &parts[1], &parts[2], &parts[3], &parts[4]}, func() error {
		product := content{version: version.UnixMicro()}
		for i, part := range parts {
			product.parts[i] = part
		}
		visit(id, product.withoutExtras())
		return nil
	})
	if err != nil {
		return fmt.Errorf("read joor.products: %w", err)
	}
	return nil
}

// Difference is one product that a copy has wrong.
type Difference struct {
	ProductID string
	What      string // "missing", "should be gone", "differs in" and the columns, or what a repair lost
}

func (d Difference) String() string { return d.ProductID + " " + d.What }

// Compare lists what the mirror has wrong, by product ID.
func Compare(truth, mirror Snapshot) []Difference {
	all := Snapshot{}
	maps.Copy(all, truth)
	maps.Copy(all, mirror)
	var differences []Difference
	for _, id := range slices.Sorted(maps.Keys(all)) {
		want, exists := truth[id]
		got, mirrored := mirror[id]
		switch {
		case !mirrored:
			differences = append(differences, Difference{id, "missing"})
		case !exists:
			differences = append(differences, Difference{id, "should be gone"})
		case got != want:
			differences = append(differences, Difference{id, "differs in " + strings.Join(want.differsIn(got), ", ")})
		}
	}
	return differences
}

func (f Fingerprint) differsIn(other Fingerprint) []string {
	var columns []string
	if f.Version != other.Version {
		columns = append(columns, "version_at")
	}
	for i, name := range Parts {
		if f.Parts[i] != other.Parts[i] {
			columns = append(columns, name)
		}
	}
	return columns
}

// Differences compares an account's mirror with the catalog as it is now.
func (c *Catalog) Differences(ctx context.Context, db Querier, account string) ([]Difference, error) {
	mirror, err := ReadMirror(ctx, db, account)
	if err != nil {
		return nil, err
	}
	return Compare(c.Snapshot(), mirror), nil
}
