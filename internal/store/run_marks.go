package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"joorsync/internal/catalog"
)

// marksOfRun yields each marked product of run $1 once, with all its marks.
const marksOfRun = `
	SELECT id, bit_or(mark) AS marks
	FROM joor.reconcile_marks AS batch, unnest(batch.product_ids, batch.marks) AS m (id, mark)
	WHERE run_id = $1 GROUP BY id`

// queueMarks notes products in the transaction that changes them, so that a
// run's counts are exact across a crash.
func (t *productTx) queueMarks(runID int64, marks map[string]catalog.Marks) {
	ids, values := make([]string, 0, len(marks)), make([]int32, 0, len(marks))
	for id, mark := range marks {
		if mark != 0 {
			ids, values = append(ids, id), append(values, int32(mark))
		}
	}
	if len(ids) > 0 {
		t.writes.Queue(`INSERT INTO joor.reconcile_marks (run_id, product_ids, marks) VALUES ($1, $2, $3)`, runID, ids, values)
	}
}

func (s *Store) tally(ctx context.Context, runID int64) (tally catalog.Tally, err error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT marks, count(*), (array_agg(id ORDER BY id))[:$2] FROM (`+marksOfRun+`) AS m GROUP BY marks ORDER BY marks`,
		runID, catalog.MaxExamples)
	var (
		marks    catalog.Marks
		count    int
		examples []string
	)
	_, err = pgx.ForEachRow(rows, []any{&marks, &count, &examples}, func() error {
		tally.Add(marks, count, examples)
		return nil
	})
	return tally, err
}

// Buried lists the deleted products that a run has met in the export.
func (s *Store) Buried(ctx context.Context, run *Run) ([]string, error) {
	return s.productIDs(ctx, `
		SELECT DISTINCT id FROM joor.reconcile_marks AS batch, unnest(batch.product_ids, batch.marks) AS m (id, mark)
		WHERE run_id = $1 AND mark & $2 <> 0`, run.ID, catalog.MarkBuried)
}

// Unseen lists the live products that a run has asked for and not met.
func (s *Store) Unseen(ctx context.Context, run *Run) ([]string, error) {
	return s.unmarked(ctx, run, `live`)
}

// unmarked lists nothing once the run has ended: its marks are gone then, and a
// step that outlived it would take every product for absent. It uses EXCEPT,
// for which no bad estimate can give a quadratic plan.
func (s *Store) unmarked(ctx context.Context, run *Run, condition string) ([]string, error) {
	scope := `$3::text[] IS NULL`
	if run.ProductIDs != nil {
		scope = `product_id = ANY ($3)`
	}
	return s.productIDs(ctx, `
		SELECT product_id FROM joor.product_state AS p WHERE account = $2 AND `+scope+` AND (`+condition+`)
		AND EXISTS (SELECT FROM joor.reconcile_runs WHERE id = $1 AND ended_at IS NULL)
		EXCEPT SELECT unnest(product_ids) FROM joor.reconcile_marks WHERE run_id = $1
		ORDER BY 1`, run.ID, run.Account, run.ProductIDs)
}

// Witnesses returns a few products that JOOR's export should have, other than a run's own.
func (s *Store) Witnesses(ctx context.Context, run *Run) ([]string, error) {
	return s.productIDs(ctx, `
		SELECT product_id FROM joor.product_state AS p
		WHERE account = $1 AND live AND doubt_at IS NULL AND product_id <> ALL ($2) AND NOT `+hasDispute+` LIMIT 5`,
		run.Account, run.ProductIDs)
}

const hasDispute = `EXISTS (SELECT FROM joor.disputes AS d WHERE d.account = p.account AND d.product_id = p.product_id)`

// lacking finds the rows that lacked one of the given keys, or that have a
// discrepancy which the lack of any key has kept open.
func (s *Store) lacking(ctx context.Context, run *Run, keys catalog.Parts) (map[string]catalog.Parts, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT id, mark FROM joor.reconcile_marks AS batch, unnest(batch.product_ids, batch.marks) AS m (id, mark)
		WHERE run_id = $1 AND mark & $3 <> 0
		AND (mark & $4 <> 0 OR EXISTS (SELECT FROM joor.disputes WHERE account = $2 AND product_id = id))`,
		run.ID, run.Account, catalog.MarkLacks(catalog.AllParts), catalog.MarkLacks(keys))
	var (
		lacking = map[string]catalog.Parts{}
		id      string
		marks   catalog.Marks
	)
	_, err := pgx.ForEachRow(rows, []any{&id, &marks}, func() error {
		lacking[id] |= marks.Lacks()
		return nil
	})
	return lacking, err
}

func (s *Store) productIDs(ctx context.Context, query string, args ...any) ([]string, error) {
	rows, _ := s.pool.Query(ctx, query, args...)
	ids, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return nil, fmt.Errorf("list products: %w", err)
	}
	return ids, nil
}
