package joorsim

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

// Audit is the result of comparing a mirror with the catalog. Each difference is in the first list
// that fits it.
type Audit struct {
	Equal         int          // live products that are the same on both sides
	Discrepancies []Difference // the mirror knows of these: each has an open discrepancy
	Unexported    []Difference // these differ only in fields that the export omits, so it cannot repair them
	Wrong         []Difference
}

// Audit compares an account's mirror with the catalog, and sorts the differences
// into the lists of an Audit. Unexported goes by what the export omits now.
// Products that this catalog never had are left out.
func (s *Sim) Audit(ctx context.Context, db Querier, account string) (Audit, error) {
	mirror := newAuditSide(s.styleAt(time.Now()).Omit)
	if err := scanMirror(ctx, db, account, nil, mirror.add); err != nil {
		return Audit{}, err
	}
	var id string
	disputed := map[string]bool{}
	rows, _ := db.Query(ctx, `SELECT product_id FROM joor.discrepancies WHERE account = $1`, account)
	_, err := pgx.ForEachRow(rows, []any{&id}, func() error { // reports the query's error too
		disputed[id] = true
		return nil
	})
	if err != nil {
		return Audit{}, fmt.Errorf("read joor.discrepancies: %w", err)
	}
	return s.auditMirror(mirror, disputed), nil
}

// auditSide holds the fingerprints of the catalog or the mirror, with and without the omitted fields.
type auditSide struct {
	omit            []string
	whole, exported Snapshot
}

func newAuditSide(omit []string) auditSide { return auditSide{omit, Snapshot{}, Snapshot{}} }

func (side auditSide) add(id string, product content) {
	side.whole[id] = product.fingerprint()
	if len(side.omit) > 0 {
		side.exported[id] = product.without(side.omit...).fingerprint()
	}
}

func (c *Catalog) auditMirror(mirror auditSide, disputed map[string]bool) Audit {
	truth := newAuditSide(mirror.omit)
	for _, e := range c.live(nil, noLimit) {
		truth.add(productID(e.index), c.render(e.index, e.state).content())
	}
	audit := Audit{Equal: len(truth.whole)}
	for _, d := range Compare(truth.whole, mirror.whole) {
		if _, live := truth.whole[d.ProductID]; live {
			audit.Equal--
		}
		exported, ok := truth.exported[d.ProductID]
		switch {
		case !c.everExisted(d.ProductID):
		case disputed[d.ProductID]:
			audit.Discrepancies = append(audit.Discrepancies, d)
		case ok && exported == mirror.exported[d.ProductID]:
			audit.Unexported = append(audit.Unexported, d)
		default:
			audit.Wrong = append(audit.Wrong, d)
		}
	}
	return audit
}

func (c *Catalog) everExisted(id string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, ok := c.index(id)
	return ok
}
