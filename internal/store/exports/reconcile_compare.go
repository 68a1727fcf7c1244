package exports

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"joorsync/internal/catalog"
	"joorsync/internal/reconcile"
	"joorsync/internal/store"
	"joorsync/internal/store/discrepancies"
	"joorsync/internal/store/products"
	"joorsync/internal/store/runs"
)

// Get returns what is stored of a run's export, for the rules. A run for some
// products sees too few rows to tell which fields JOOR's export carries, so it
// adds those of the last full run.
func (s *Store) Get(ctx context.Context, run *reconcile.Run) (reconcile.Export, error) {
	var (
		fields, ofLastRun *reconcile.Field
		newest            pgtype.Timestamptz
		survey            reconcile.Survey
	)
	err := s.DB.QueryRow(ctx, `
		SELECT fields, newest, (SELECT fields FROM joor.reconcile_runs WHERE $3 AND account = $2 AND `+runs.HasFindings+` ORDER BY id DESC LIMIT 1)
		FROM joor.exports WHERE id = $1`,
		run.ExportID(), run.Account, run.IsRewalk()).Scan(&fields, &newest, &ofLastRun)
	survey.Merge(fields)
	survey.Merge(ofLastRun)
	return reconcile.Export{
		Source: run.WorkflowID, BeganAt: run.BeganAt, File: run.FileID != "", Newest: newest.Time, Fields: &survey.Root,
	}, wrapStep(err, "read the staged export")
}

// Batches returns the IDs of a run's next batches: of all, or of those in which the plan has something to write.
func (s *Store) Batches(ctx context.Context, run *reconcile.Run, toWrite bool, after int64, limit int) ([]int64, error) {
	ids, err := store.Values[int64](s.DB.Query(ctx, `
		SELECT id FROM joor.export_batches
		WHERE export_id = $1 AND id > $2 AND (NOT $3 OR cardinality(due) + cardinality(written) > 0) ORDER BY id LIMIT $4`,
		run.ExportID(), after, toWrite, limit))
	return ids, wrapStep(err, "list the export's batches")
}

// batch is a row of joor.export_batches.
type batch struct {
	productIDs, due []string
	rows            []reconcile.Row // nil if the export lacks these products
}

func readBatch(ctx context.Context, db store.Querier, run *reconcile.Run, id int64) (batch, error) {
	rows, _ := db.Query(ctx, `SELECT product_ids, due, rows FROM joor.export_batches WHERE export_id = $1 AND id = $2`, run.ExportID(), id)
	return pgx.CollectOneRow(rows, func(row pgx.CollectableRow) (b batch, err error) {
		var packed pgtype.DriverBytes
		if err = row.Scan(&b.productIDs, &b.due, &packed); err == nil && packed != nil {
			b.rows, err = unpackRows(packed, len(b.productIDs))
		}
		return b, err
	})
}

// cases returns a Case for each product, with only the export's side filled in.
func (b batch) cases() []*reconcile.Case {
	cases := make([]*reconcile.Case, len(b.productIDs))
	for i, id := range b.productIDs {
		cases[i] = &reconcile.Case{ProductID: id}
		if b.rows != nil {
			cases[i].Row = &b.rows[i]
		}
	}
	return cases
}

func productIDsOf(cases []*reconcile.Case) []string {
	ids := make([]string, len(cases))
	for i, c := range cases {
		ids[i] = c.ProductID
	}
	return ids
}

// Compare judges a batch without a lock, since even a lock is a write, and
// records which products Apply must write. It changes no product.
func (s *Store) Compare(ctx context.Context, run *reconcile.Run, x reconcile.Export, id int64) (plan reconcile.Plan, err error) {
	b, err := readBatch(ctx, s.DB, run, id)
	if err != nil {
		return plan, wrapStep(err, "read the staged export")
	}
	cases, err := s.readStates(ctx, run.Account, b.cases(), &plan.NoWrite)
	due := []string{}
	if err == nil {
		err = judgeAll(ctx, s.DB, run, x, cases, func(c *reconcile.Case, v *reconcile.Verdict) {
			if plan.Count(c, v) {
				due = append(due, c.ProductID)
			}
		})
	}
	if err == nil && len(due)+len(b.due) > 0 {
		_, err = s.DB.Exec(ctx, `UPDATE joor.export_batches SET due = $3 WHERE export_id = $1 AND id = $2`, run.ExportID(), id, due)
	}
	plan.Products = len(b.productIDs)
	return plan, store.Wrap(err, "compare with the mirror")
}

// readStates adds each product's state to its case, and returns the cases. One whose
// state is damaged is counted as bad instead.
func (s *Store) readStates(ctx context.Context, account string, cases []*reconcile.Case, tally *reconcile.Tally) ([]*reconcile.Case, error) {
	// OFFSET keeps this one index probe for each product, whatever the statistics say.
	rows, _ := s.DB.Query(ctx, `
		SELECT k.n - 1, p.state, p.doubt_at FROM unnest($2::text[]) WITH ORDINALITY AS k (id, n)
		LEFT JOIN LATERAL (SELECT state, doubt_at FROM joor.product_state WHERE account = $1 AND product_id = k.id OFFSET 0) AS p ON true`,
		account, productIDsOf(cases))
	var (
		readable []*reconcile.Case
		i        int
		state    pgtype.DriverBytes
		doubtAt  pgtype.Timestamptz
	)
	_, err := pgx.ForEachRow(rows, []any{&i, &state, &doubtAt}, func() error {
		c := cases[i]
		if state != nil {
			if err := products.Decode(c.ProductID, state, doubtAt, &c.Product); err != nil {
				tally.CountBad(c.Bad(err.Error()))
				return nil
			}
		}
		readable = append(readable, c)
		return nil
	})
	return readable, err
}

// judgeAll reads what else the rules need, and calls each with every verdict. The cases
// must have their products' state. Only one product's content is in memory at a time.
func judgeAll(ctx context.Context, db store.Querier, run *reconcile.Run, x reconcile.Export, cases []*reconcile.Case, each func(*reconcile.Case, *reconcile.Verdict)) error {
	if err := readRecords(ctx, db, run, cases); err != nil {
		return err
	}
	var (
		needContent []*reconcile.Case
		parts       []int16
	)
	for _, c := range cases {
		if needs := x.Needs(c); needs != 0 {
			needContent, parts = append(needContent, c), append(parts, int16(needs))
		} else {
			each(c, new(x.Judge(c)))
		}
	}
	if needContent == nil {
		return nil
	}

	rows, _ := db.Query(ctx, `
		SELECT k.n - 1, p.* FROM unnest($2::text[], $3::smallint[]) WITH ORDINALITY AS k (id, parts, n), LATERAL (
			SELECT CASE WHEN parts & 1 > 0 THEN core END, CASE WHEN parts & 2 > 0 THEN images END, CASE WHEN parts & 4 > 0 THEN colors END,
			       CASE WHEN parts & 8 > 0 THEN prices END, CASE WHEN parts & 16 > 0 THEN collections END
			FROM joor.product_state WHERE account = $1 AND product_id = k.id OFFSET 0) AS p`,
		run.Account, productIDsOf(needContent), parts)
	var (
		i    int
		ours [catalog.NumParts][]byte
	)
	_, err := pgx.ForEachRow(rows, []any{&i, &ours[0], &ours[1], &ours[2], &ours[3], &ours[4]}, func() error {
		c := *needContent[i]
		c.Ours = ours
		each(&c, new(x.Judge(&c)))
		return nil
	})
	return err
}

// readRecords adds to each case what GET /products said of the product, its
// discrepancies, and the doubt that a failed write has left.
func readRecords(ctx context.Context, db store.Querier, run *reconcile.Run, cases []*reconcile.Case) error {
	rows, _ := db.Query(ctx, `
		SELECT * FROM (
			SELECT k.n - 1,
			       (SELECT listed FROM joor.export_listings WHERE export_id = $1 AND product_id = k.id) AS listed,
			       (SELECT since FROM joor.unwritten WHERE account = $2 AND product_id = k.id) AS since,
			       (SELECT true FROM joor.disputes WHERE account = $2 AND product_id = k.id LIMIT 1) AS has_discrepancy
			FROM unnest($3::text[]) WITH ORDINALITY AS k (id, n) OFFSET 0) AS known
		WHERE num_nonnulls(listed, since, has_discrepancy) > 0`, run.ExportID(), run.Account, productIDsOf(cases))
	var (
		withDiscrepancies      []*reconcile.Case
		i                      int
		listed, hasDiscrepancy pgtype.Bool
		unwritten              pgtype.Timestamptz
	)
	_, err := pgx.ForEachRow(rows, []any{&i, &listed, &unwritten, &hasDiscrepancy}, func() error {
		c := cases[i]
		if listed.Bool {
			c.Listing = reconcile.Listed
		} else if listed.Valid {
			c.Listing = reconcile.Unlisted
		}
		c.Unwritten, c.Product.DoubtAt = unwritten.Valid, catalog.Latest(c.Product.DoubtAt, unwritten.Time)
		if hasDiscrepancy.Bool {
			withDiscrepancies = append(withDiscrepancies, c)
		}
		return nil
	})
	if err != nil {
		return err
	}
	known, err := discrepancies.Recorded(ctx, db, run.Account, productIDsOf(withDiscrepancies), false)
	for _, c := range withDiscrepancies {
		c.Known = known[c.ProductID]
	}
	return err
}
