package store

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"joorsync/internal/catalog"
)

// ExportBatch is how many products one transaction of a reconciliation takes.
const ExportBatch = 500

// ExportRow is a row of an export whose product is known.
type ExportRow struct {
	catalog.Event
	Position int
	Fault    error // why it cannot be applied
}

// ReconcileRows judges rows of distinct products and acts on the verdicts. It
// sets the Fault of a row that PostgreSQL refuses, and goes on with the rest.
func (s *Store) ReconcileRows(ctx context.Context, run *Run, rows []ExportRow) error {
	export := run.Export()
	ids := make([]string, len(rows))
	for i := range rows {
		ids[i] = rows[i].ProductID
	}
	err := s.judge(ctx, run, ids, func(i int, p *catalog.Product) catalog.Verdict {
		if rows[i].Fault != nil {
			return catalog.Verdict{Marks: catalog.MarkSeen | catalog.MarkBad}
		}
		return export.Judge(p, rows[i].Event)
	})
	switch refused := hasCode(err, dataException, limitExceeded); {
	case refused && len(rows) > 1:
		if err := s.ReconcileRows(ctx, run, rows[:len(rows)/2]); err != nil {
			return err
		}
		return s.ReconcileRows(ctx, run, rows[len(rows)/2:])
	case refused && rows[0].Fault == nil:
		cause, _ := errors.AsType[*pgconn.PgError](err)
		rows[0].Fault = fmt.Errorf("PostgreSQL cannot store it: %s", cause.Message)
		return s.ReconcileRows(ctx, run, rows)
	}
	return err
}

// Gaps is what the end of an export lets a run conclude from what was not in it.
type Gaps struct {
	Absence bool          // a product without a row is absent
	Newest  time.Time     // the greatest version in the export
	Keys    catalog.Parts // that rows are known to have
}

// ReconcileGaps judges the rows that lacked a key and the products that had no
// row. Those leave doubt even if their absence is not proved, or they would be
// re-walked for ever.
func (s *Store) ReconcileGaps(ctx context.Context, run *Run, gaps Gaps) error {
	export := run.Export()
	lacking, err := s.lacking(ctx, run, gaps.Keys)
	if err != nil {
		return fmt.Errorf("find the rows that lacked a key: %w", err)
	}
	for ids := range slices.Chunk(slices.Sorted(maps.Keys(lacking)), ExportBatch) {
		err := s.judge(ctx, run, ids, func(i int, p *catalog.Product) catalog.Verdict {
			return export.JudgeKeys(p, lacking[ids[i]], gaps.Keys)
		})
		if err != nil {
			return err
		}
	}

	condition := `doubt_at IS NOT NULL`
	if gaps.Absence {
		condition += ` OR live OR ` + hasDispute
	}
	unseen, err := s.unmarked(ctx, run, condition)
	if err != nil {
		return err
	}
	for ids := range slices.Chunk(unseen, ExportBatch) {
		err := s.judge(ctx, run, ids, func(_ int, p *catalog.Product) catalog.Verdict {
			if !gaps.Absence {
				return catalog.Verdict{}
			}
			return export.JudgeAbsence(p, gaps.Newest)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// judge acts on a verdict for each product. It first looks without a lock,
// since even a lock is a write, and judges again under one only where there is
// something to do. A dry run stops at the look.
func (s *Store) judge(ctx context.Context, run *Run, ids []string, verdict func(i int, p *catalog.Product) catalog.Verdict) error {
	products, err := s.peek(ctx, run.Account, ids)
	if err != nil {
		return fmt.Errorf("read the mirror: %w", err)
	}
	known, err := readDisputes(ctx, s.pool, run.Account, ids)
	if err != nil {
		return err
	}
	var (
		export = run.Export()
		marks  = make(map[string]catalog.Marks, len(ids))
		due    []int
		dueIDs []string
	)
	for i, id := range ids {
		v := verdict(i, &products[i])
		marks[id] = v.Marks | disputeMarks(v, known[id])
		if !run.DryRun && (v.Change != nil || len(v.Disputes)+len(known[id]) > 0 || export.ClearsDoubt(&products[i])) {
			due, dueIDs = append(due, i), append(dueIDs, id)
		}
	}
	err = s.withProducts(ctx, keysOf(run.Account, dueIDs), func(t *productTx) error {
		known, err := readDisputes(ctx, t.conn, run.Account, dueIDs)
		for _, i := range due {
			k := key{run.Account, ids[i]}
			v := verdict(i, &t.products[k].Product)
			marks[k.id] = v.Marks | disputeMarks(v, known[k.id])
			t.enact(k, export, v, known[k.id])
		}
		t.queueMarks(run.ID, marks)
		return err
	})
	if err != nil {
		return fmt.Errorf("reconcile the mirror: %w", err)
	}
	return nil
}

func (t *productTx) enact(k key, export catalog.Export, v catalog.Verdict, known []recordedDispute) {
	t.queueDisputes(k, export, v, known)
	if v.Change != nil {
		for part := range v.Repaired.All() {
			t.queueRepair(k, part, v.Change.Content[part].JSON, export.Source)
		}
		if v.Repaired.Has(catalog.Whole) {
			t.queueRepair(k, catalog.Whole, v.Change.AsRow(), export.Source)
		}
		t.apply(k, *v.Change)
	}
	if p := &t.products[k].Product; export.ClearsDoubt(p) {
		p.DoubtAt = time.Time{}
	}
}

// peek reads products without locking them. An unknown one is zero.
func (s *Store) peek(ctx context.Context, account string, ids []string) ([]catalog.Product, error) {
	// OFFSET keeps this one index probe for each product, whatever the statistics say.
	rows, _ := s.pool.Query(ctx, `
		SELECT k.n - 1, p.state, p.doubt_at FROM unnest($2::text[]) WITH ORDINALITY AS k (id, n),
		LATERAL (SELECT state, doubt_at FROM joor.product_state WHERE account = $1 AND product_id = k.id OFFSET 0) AS p`,
		account, ids)
	var (
		products = make([]catalog.Product, len(ids))
		i        int
		state    pgtype.DriverBytes
		doubtAt  pgtype.Timestamptz
	)
	_, err := pgx.ForEachRow(rows, []any{&i, &state, &doubtAt}, func() error {
		return decodeProduct(state, doubtAt, &products[i])
	})
	return products, err
}

func keysOf(account string, ids []string) []key {
	keys := make([]key, len(ids))
	for i, id := range ids {
		keys[i] = key{account, id}
	}
	return keys
}
