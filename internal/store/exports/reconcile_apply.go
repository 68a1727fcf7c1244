package exports

import (
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"joorsync/internal/reconcile"
	"joorsync/internal/store"
	"joorsync/internal/store/discrepancies"
	"joorsync/internal/store/products"
)

// Apply judges again, under their locks, the products that Compare chose, and
// writes the verdicts. A product that cannot be written is counted as bad and
// put in doubt. Safe to call twice: the result covers both calls.
func (s *Store) Apply(ctx context.Context, run *reconcile.Run, x reconcile.Export, id int64) (written reconcile.Written, err error) {
	b, err := readBatch(ctx, s.DB, run, id)
	if err != nil {
		return written, wrapStep(err, "read the staged export")
	}
	due := slices.DeleteFunc(b.cases(), func(c *reconcile.Case) bool { return !slices.Contains(b.due, c.ProductID) })
	err = products.Batch[*reconcile.Case]{
		Store:    s.Products,
		Product:  func(c *reconcile.Case) store.Key { return store.Key{Account: run.Account, ID: c.ProductID} },
		Edit:     func(tx *products.Tx, cases []*reconcile.Case) error { return applyAll(ctx, tx, run, x, id, cases) },
		SetAside: func(c *reconcile.Case, cause error) error { return s.leaveUnwritten(ctx, run, id, c, cause) },
	}.Write(ctx, due)
	var transactions []reconcile.Written
	if err == nil {
		err = s.DB.QueryRow(ctx, `SELECT written FROM joor.export_batches WHERE export_id = $1 AND id = $2`, run.ExportID(), id).Scan(&transactions)
	}
	for _, one := range transactions {
		written.Add(one)
	}
	return written, wrapStep(err, "write to the mirror")
}

func applyAll(ctx context.Context, tx *products.Tx, run *reconcile.Run, x reconcile.Export, batchID int64, cases []*reconcile.Case) error {
	for _, c := range cases {
		locked := tx.Products[store.Key{Account: run.Account, ID: c.ProductID}]
		*c = reconcile.Case{ProductID: c.ProductID, Row: c.Row, Product: locked.Product}
	}
	written := reconcile.Written{Products: len(cases)}
	err := judgeAll(ctx, tx.Conn, run, x, cases, func(c *reconcile.Case, v *reconcile.Verdict) {
		k := store.Key{Account: run.Account, ID: c.ProductID}
		written.Count(c, v)
		discrepancies.Open(tx, k, v.Open, run)
		discrepancies.WriteVerdict(tx, k, v, run.WorkflowID, false)
		if c.Unwritten { // any doubt that is left is now in the product's own row
			tx.Writes.Queue(`DELETE FROM joor.unwritten WHERE account = $1 AND product_id = $2`, k.Account, k.ID)
		}
	})
	queueWritten(&tx.Writes, run, batchID, productIDsOf(cases), written)
	return err
}

func (s *Store) leaveUnwritten(ctx context.Context, run *reconcile.Run, batchID int64, c *reconcile.Case, cause error) error {
	reason := cause.Error()
	if refusal, ok := errors.AsType[*pgconn.PgError](cause); ok {
		reason = "PostgreSQL cannot store it: " + refusal.Message
	}
	written := reconcile.Written{Products: 1}
	written.CountBad(c.Bad(reason))
	var writes pgx.Batch
	queueWritten(&writes, run, batchID, []string{c.ProductID}, written)
	if run.FileID == "" { // only a run on JOOR's API ends a doubt, and an account that loads files may have no API keys
		writes.Queue(`INSERT INTO joor.unwritten VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, run.Account, c.ProductID, run.BeganAt)
	}
	return s.DB.SendBatch(ctx, &writes).Close()
}

// queueWritten marks products as done in the transaction that writes them, which
// keeps a run's counts exact across a crash.
func queueWritten(writes *pgx.Batch, run *reconcile.Run, batchID int64, ids []string, written reconcile.Written) {
	writes.Queue(`
		UPDATE joor.export_batches SET due = ARRAY(SELECT unnest(due) EXCEPT SELECT unnest($3::text[])), written = written || $4::json
		WHERE export_id = $1 AND id = $2 AND ($3::text[])[1] = ANY (due)`, run.ExportID(), batchID, ids, written)
}
