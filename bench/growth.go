package main

import (
	"context"
	"fmt"
	"time"

	"joorsync/internal/joorsim"
)

// growth fills two mirrors by reconciliation, one ten times the other, gives
// each ten ledger rows for every product, and times the same work on both.
func growth(ctx context.Context, b *bench) error {
	return withRig(ctx, func(small *rig) error {
		return withRig(ctx, func(large *rig) error {
			mirrors := [2]*sizedMirror{{rig: small, products: b.scaled(20_000)}, {rig: large, products: b.scaled(200_000)}}
			for _, m := range mirrors {
				m.sim = joorsim.New(joorsim.Options{Seed: b.seed, Products: m.products, PageSize: 5000})
				defer m.sim.Close()
				if err := m.fill(ctx, b, m.rig == large); err != nil {
					return err
				}
			}
			if err := b.compare(ctx, mirrors); err != nil {
				return err
			}
			for _, m := range mirrors {
				if err := m.checkEquals(ctx, m.sim.Catalog); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

// sizedMirror is a mirror of a given size, with the joorsync and the simulator that fill it.
type sizedMirror struct {
	*rig
	products int
	sim      *joorsim.Sim
	server   *process
}

// fill lets joorsync's first backfill run, reconciles once more, and adds old ledger rows.
func (m *sizedMirror) fill(ctx context.Context, b *bench, report bool) (err error) {
	began := time.Now()
	if m.server, err = m.serve(ctx, "serve", m.sim.Env()); err != nil {
		return err
	}
	err = pollUntil(ctx, func() (done bool, err error) {
		err = m.db.QueryRow(ctx, `SELECT coalesce(max(seq), 0) >= $1 FROM joor.changes`, m.products).Scan(&done)
		return done, err
	})
	if err != nil {
		return err
	}
	backfill := time.Since(began)
	if err := m.awaitSearchIndex(ctx); err != nil { // or it would share the cores with what is timed next
		return err
	}
	again, err := m.run(ctx, "reconcile")
	if err != nil {
		return err
	}
	if report {
		peak, err := m.server.peakMiB()
		if err != nil {
			return err
		}
		b.record("reconcile_per_s", float64(m.products)/backfill.Seconds())
		b.record("reconcile_again_per_s", float64(m.products)/again.Seconds())
		b.record("reconcile_rss_mib", peak)
	}
	return m.addOldLedgerRows(ctx)
}

// addOldLedgerRows inserts the rows directly, since delivering them would take minutes.
func (m *sizedMirror) addOldLedgerRows(ctx context.Context) error {
	_, err := m.db.Exec(ctx, fmt.Sprintf(`
		INSERT INTO joor.ledger (account, delivery_id, product_id, event, outcome, received_at, result)
		SELECT 'default', 'past-' || n, 100001 + n %% %[1]d, 'product.updated', 'applied', now() - interval '40 days' + n * interval '1 ms',
		       '{"outcome":"applied","event":"product.updated","applied":["core"]}'
		FROM generate_series(1, 10 * %[1]d) AS n`, m.products))
	if err != nil {
		return err
	}
	return m.settle(ctx)
}

// settle does the upkeep that a fill has left to PostgreSQL, so that it does not fall into what is timed next.
func (r *rig) settle(ctx context.Context) error {
	for _, statement := range []string{`VACUUM ANALYZE`, `CHECKPOINT`} {
		if _, err := r.db.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}
