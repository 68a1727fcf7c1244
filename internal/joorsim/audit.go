package joorsim

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
)

// Audit is how a mirror stands against the catalog.
type Audit struct {
	Equal    int          // live products that are the same on both sides
	Disputed []Difference // the mirror knows of these: each has an open discrepancy
	Wrong    []Difference
}

// Audit sorts the differences of an account's mirror by whether the mirror
// admits to them. It leaves out products that this catalog never had.
func (c *Catalog) Audit(ctx context.Context, db Querier, account string) (Audit, error) {
	mirror, err := ReadMirror(ctx, db, account)
	if err != nil {
		return Audit{}, err
	}
	rows, _ := db.Query(ctx, `SELECT product_id FROM joor.discrepancies WHERE account = $1`, account)
	disputed, err := pgx.CollectRows(rows, pgx.RowTo[string]) // reports the query's error too
	if err != nil {
		return Audit{}, fmt.Errorf("read joor.discrepancies: %w", err)
	}
	truth := c.Snapshot()
	audit := Audit{Equal: len(truth)}
	for _, d := range Compare(truth, mirror) {
		if _, live := truth[d.ProductID]; live {
			audit.Equal--
		}
		switch {
		case !c.everHad(d.ProductID):
		case slices.Contains(disputed, d.ProductID):
			audit.Disputed = append(audit.Disputed, d)
		default:
			audit.Wrong = append(audit.Wrong, d)
		}
	}
	return audit, nil
}

func (c *Catalog) everHad(id string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, ok := c.index(id)
	return ok
}
