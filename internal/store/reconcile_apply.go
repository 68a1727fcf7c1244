package store

import (
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"joorsync/internal/reconcile"
)

// ApplyBatch judges again, under their locks, the products that CompareBatch
// chose, and writes the verdicts. A product that cannot be written is counted as
// bad and put in doubt. It returns all that has been written of the batch, so
// after a crash a second call does the rest and reports the work of both.
func (s *Store) ApplyBatch(ctx context.Context, run *Run, x reconcile.Export, id int64) (written reconcile.Written, err error) {
	b, err := readBatch(ctx, s.pool, run, id)
	if err != nil {
		return written, whileStaged("read the staged export", err)
	}
	slices.Sort(b.due)
	due := slices.DeleteFunc(b.cases(), func(c *reconcile.Case) bool {
		_, isDue := slices.BinarySearch(b.due, c.ProductID)
		return !isDue
	})
	err = batchWrite[*reconcile.Case]{
		store:    s,
		product:  func(c *reconcile.Case) (key, bool) { return key{run.Account, c.ProductID}, true },
		together: func(cases []*reconcile.Case) error { return s.applyCases(ctx, run, x, id, cases) },
		setAside: func(c *reconcile.Case, cause error) error { return s.leaveUnwritten(ctx, run, id, c, cause) },
	}.run(ctx, due)

	var transactions []reconcile.Written
	if err == nil {
		err = s.pool.QueryRow(ctx, `SELECT written FROM joor.export_batches WHERE export_id = $1 AND id = $2`, run.exportID(), id).Scan(&transactions)
	}
	for _, one := range transactions {
		written.Add(one)
	}
	return written, whileStaged("write to the mirror", err)
}

func (s *Store) applyCases(ctx context.Context, run *Run, x reconcile.Export, batchID int64, cases []*reconcile.Case) error {
	ids := productIDsOf(cases)
	return s.withProducts(ctx, keysOf(run.Account, ids), func(t *productTx) error {
		for _, c := range cases {
			*c = reconcile.Case{ProductID: c.ProductID, Row: c.Row, Product: t.products[key{run.Account, c.ProductID}].Product}
		}
		written := reconcile.Written{Products: len(cases)}
		err := judgeAll(ctx, t.conn, run, x, cases, func(c *reconcile.Case, v *reconcile.Verdict) {
			k := key{run.Account, c.ProductID}
			written.Count(c, v)
			t.queueOpen(k, v.Open, run)
			t.writeVerdict(k, v, run.WorkflowID, false)
			if c.Unwritten { // any doubt that is left is now in the product's own row
				t.writes.Queue(`DELETE FROM joor.unwritten WHERE account = $1 AND product_id = $2`, k.account, k.id)
			}
		})
		queueWritten(&t.writes, run, batchID, ids, written)
		return err
	})
}

// writeVerdict takes a locked product to the state that the rules have given it.
func (t *productTx) writeVerdict(k key, v *reconcile.Verdict, workflowID string, accepted bool) {
	for _, repair := range v.Repairs {
		t.writes.Queue(`
			INSERT INTO joor.repairs (account, product_id, part, ours, theirs, workflow_id, accepted)
			VALUES ($1, $2, $3, `+ourValue+`, $4, $5, $6)`, k.account, k.id, repair.Part.Subject(), repair.Theirs, workflowID, accepted)
	}
	for _, part := range v.Close {
		t.writes.Queue(`DELETE FROM joor.disputes WHERE account = $1 AND product_id = $2 AND part = $3`, k.account, k.id, part.Subject())
	}
	t.products[k].Product, t.products[k].content = v.Product, v.Content
}

func (s *Store) leaveUnwritten(ctx context.Context, run *Run, batchID int64, c *reconcile.Case, cause error) error {
	reason := cause.Error()
	if refusal, ok := errors.AsType[*pgconn.PgError](cause); ok {
		reason = "PostgreSQL cannot store it: " + refusal.Message
	}
	written := reconcile.Written{Products: 1}
	written.CountBad(c.Bad(reason))
	var writes pgx.Batch
	queueWritten(&writes, run, batchID, []string{c.ProductID}, written)
	if run.FileID == "" { // only JOOR's export ends a doubt, and the account may have none
		writes.Queue(`INSERT INTO joor.unwritten VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, run.Account, c.ProductID, run.BeganAt)
	}
	return s.pool.SendBatch(ctx, &writes).Close()
}

// queueWritten ticks products off in the transaction that writes them, which
// keeps a run's counts exact across a crash.
func queueWritten(writes *pgx.Batch, run *Run, batchID int64, ids []string, written reconcile.Written) {
	writes.Queue(`
		UPDATE joor.export_batches SET due = ARRAY(SELECT unnest(due) EXCEPT SELECT unnest($3::text[])), written = written || $4::json
		WHERE export_id = $1 AND id = $2 AND ($3::text[])[1] = ANY (due)`, run.exportID(), batchID, ids, written)
}
