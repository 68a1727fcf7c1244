package exports

import (
	"context"

	"github.com/jackc/pgx/v5"

	"joorsync/internal/reconcile"
	"joorsync/internal/store"
)

// withSets runs a query that can use these sets of product IDs, each limited to the
// run's products. Queries combine them with EXCEPT and UNION, which stay fast even
// if the planner's estimates are wrong. The query's own arguments begin at $4.
func (s *Store) withSets(ctx context.Context, run *reconcile.Run, query string, args ...any) (pgx.Rows, error) {
	inScope := `account = $2 AND $3::text[] IS NULL`
	if run.ProductIDs != nil {
		inScope = `account = $2 AND product_id = ANY ($3)`
	}
	return s.DB.Query(ctx, `
		WITH exported AS (SELECT unnest(product_ids) AS id FROM joor.export_batches WHERE export_id = $1 AND rows IS NOT NULL),
		listed   AS (SELECT product_id AS id FROM joor.export_listings WHERE export_id = $1 AND listed),
		live     AS (SELECT product_id AS id FROM joor.product_state WHERE `+inScope+` AND live),
		deleted  AS (SELECT product_id AS id FROM joor.product_state WHERE `+inScope+` AND NOT live),
		in_doubt AS (SELECT product_id AS id FROM joor.doubts WHERE `+inScope+`),
		with_discrepancy AS (SELECT product_id AS id FROM joor.disputes WHERE `+inScope+`) `+query,
		append([]any{run.ExportID(), run.Account, run.ProductIDs}, args...)...)
}

// idsAfter returns a page of a set's IDs, in byte order.
func (s *Store) idsAfter(ctx context.Context, run *reconcile.Run, set, after string, limit int) ([]string, error) {
	return collectIDs(s.withSets(ctx, run, `SELECT id FROM (`+set+`) AS s (id) WHERE id > $4 COLLATE "C" ORDER BY id COLLATE "C" LIMIT $5`, after, limit))
}

func collectIDs(rows pgx.Rows, err error) ([]string, error) {
	ids, err := store.Values[string](rows, err)
	return ids, store.Wrap(err, "list products")
}

// Lacking lists, in order, the products that a run wants and has no row for.
func (s *Store) Lacking(ctx context.Context, run *reconcile.Run, after string, limit int) ([]string, error) {
	wanted := `TABLE live UNION ALL TABLE in_doubt UNION ALL TABLE listed`
	if run.ProductIDs != nil {
		wanted = `SELECT unnest($3)`
	}
	return s.idsAfter(ctx, run, wanted+` EXCEPT TABLE exported`, after, limit)
}

// OnOneSide lists, in order, the products that only the mirror or only the export has, and
// that GET /products has not listed yet. A product without a row counts only if the export is whole.
func (s *Store) OnOneSide(ctx context.Context, run *reconcile.Run, whole bool, after string, limit int) ([]string, error) {
	set := `(TABLE deleted INTERSECT TABLE exported)`
	if whole {
		set += ` UNION ALL (TABLE live UNION ALL TABLE in_doubt EXCEPT TABLE exported)`
	}
	return s.idsAfter(ctx, run, set+` EXCEPT TABLE listed`, after, limit)
}

// Controls returns a few products that JOOR should have, to test its filter by ID. It avoids those
// asked for, and the catalog's first, which JOOR would return even if it ignored the filter.
func (s *Store) Controls(ctx context.Context, run *reconcile.Run, asked []string, limit int) ([]string, error) {
	if run.ProductIDs == nil {
		return collectIDs(s.DB.Query(ctx, `
			SELECT DISTINCT id FROM unnest((
				SELECT product_ids FROM joor.export_batches
				WHERE export_id = $1 AND rows IS NOT NULL AND NOT product_ids <@ $2 ORDER BY id DESC LIMIT 1)) AS id
			WHERE id <> ALL ($2) ORDER BY id DESC LIMIT $3`, run.ExportID(), asked, limit))
	}
	const certain = `
		SELECT product_id FROM joor.product_state AS p
		WHERE account = $1 AND live AND doubt_at IS NULL AND product_id <> ALL ($2)
		AND NOT EXISTS (SELECT FROM joor.disputes AS d WHERE d.account = $1 AND d.product_id = p.product_id OFFSET 0)`
	return collectIDs(s.DB.Query(ctx, `
		(`+certain+` AND product_id > $4 ORDER BY product_id LIMIT $3) UNION ALL
		(`+certain+` AND product_id < $4 ORDER BY product_id DESC LIMIT $3) LIMIT $3`,
		run.Account, run.ProductIDs, limit, asked[len(asked)-1]))
}

// SaveListing stores the answer of GET /products.
func (s *Store) SaveListing(ctx context.Context, run *reconcile.Run, ids []string, listed bool) error {
	_, err := s.DB.Exec(ctx, `
		INSERT INTO joor.export_listings SELECT DISTINCT $1::text, unnest($2::text[]), $3::boolean
		ON CONFLICT (export_id, product_id) DO UPDATE SET listed = $3`, run.ExportID(), ids, listed)
	return wrapStep(err, "keep the answer of GET /products")
}

// Count removes repeated rows, and counts the export's products against the
// mirror's and those that GET /products listed.
func (s *Store) Count(ctx context.Context, run *reconcile.Run) (reconcile.Counts, error) {
	if err := s.dropRepeats(ctx, run); err != nil {
		return reconcile.Counts{}, wrapStep(err, "choose among the export's repeated rows")
	}
	counts, err := store.One[reconcile.Counts](s.withSets(ctx, run, `
		SELECT (SELECT count(*) FROM exported), (SELECT count(*) FROM (TABLE listed EXCEPT TABLE exported) AS l),
		       (SELECT count(*) FROM (TABLE live EXCEPT TABLE exported) AS l), (SELECT count(*) FROM live)
		FROM joor.exports WHERE id = $1`))
	return counts, wrapStep(err, "count the export's products")
}

// dropRepeats keeps one row of each product. Rows repeat when pages shift, and when
// a page that broke off is read again.
func (s *Store) dropRepeats(ctx context.Context, run *reconcile.Run) error {
	batchIDs, err := store.Values[int64](s.DB.Query(ctx, `
		SELECT DISTINCT unnest(array_agg(b.id)) FROM joor.export_batches AS b, unnest(product_ids) AS product
		WHERE export_id = $1 AND rows IS NOT NULL GROUP BY product HAVING count(*) > 1 ORDER BY 1`, run.ExportID()))
	if err != nil || len(batchIDs) == 0 {
		return err
	}
	return pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		var best reconcile.BestRows // two passes, so that only one batch is in memory at a time
		for _, id := range batchIDs {
			b, err := readBatch(ctx, tx, run, id)
			if err != nil {
				return err
			}
			best.Offer(b.rows)
		}
		for _, id := range batchIDs {
			b, err := readBatch(ctx, tx, run, id)
			if err != nil {
				return err
			}
			kept := best.Keep(b.rows)
			_, err = tx.Exec(ctx, `UPDATE joor.export_batches SET product_ids = $3, rows = $4 WHERE export_id = $1 AND id = $2`,
				run.ExportID(), id, idsOf(kept), packRows(kept))
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// StageAbsent adds batches for the products that a whole export lacks, so that they are
// compared too. It returns the number of products in all batches. Safe to call twice.
func (s *Store) StageAbsent(ctx context.Context, run *reconcile.Run, whole bool) (products int, err error) {
	_, err = s.DB.Exec(ctx, `DELETE FROM joor.export_batches WHERE export_id = $1 AND rows IS NULL`, run.ExportID())
	if err == nil && whole {
		// An ID with a comma cannot be asked for in a list of IDs.
		_, err = collectIDs(s.withSets(ctx, run, `
			INSERT INTO joor.export_batches (export_id, product_ids)
			SELECT $1, array_agg(id) FROM (
				SELECT id, (row_number() OVER (ORDER BY id) - 1) / $4 AS batch
				FROM (TABLE live UNION ALL TABLE in_doubt UNION ALL TABLE with_discrepancy EXCEPT TABLE exported) AS absent
				WHERE NOT ($5 AND id LIKE '%,%')) AS numbered
			GROUP BY batch ORDER BY batch`, stagedProducts, run.IsRewalk()))
	}
	if err == nil {
		err = s.DB.QueryRow(ctx, `SELECT coalesce(sum(cardinality(product_ids)), 0) FROM joor.export_batches WHERE export_id = $1`,
			run.ExportID()).Scan(&products)
	}
	return products, wrapStep(err, "list the products that the export lacks")
}
