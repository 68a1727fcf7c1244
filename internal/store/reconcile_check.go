package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"joorsync/internal/reconcile"
)

// withSets runs a query on these sets of product IDs, each limited to the run's
// products. They are combined with EXCEPT and UNION, for which no bad estimate
// can give a quadratic plan. The query's own arguments begin at $4.
func (s *Store) withSets(ctx context.Context, run *Run, query string, args ...any) pgx.Rows {
	inScope := `account = $2 AND $3::text[] IS NULL`
	if run.ProductIDs != nil {
		inScope = `account = $2 AND product_id = ANY ($3)`
	}
	rows, _ := s.pool.Query(ctx, `
		WITH exported AS (SELECT unnest(product_ids) AS id FROM joor.export_batches WHERE export_id = $1 AND rows IS NOT NULL),
		listed   AS (SELECT product_id AS id FROM joor.export_listings WHERE export_id = $1 AND listed),
		live     AS (SELECT product_id AS id FROM joor.product_state WHERE `+inScope+` AND live),
		deleted  AS (SELECT product_id AS id FROM joor.product_state WHERE `+inScope+` AND NOT live),
		in_doubt AS (SELECT product_id AS id FROM joor.doubts WHERE `+inScope+`),
		disputed AS (SELECT product_id AS id FROM joor.disputes WHERE `+inScope+`) `+query,
		append([]any{run.exportID(), run.Account, run.ProductIDs}, args...)...)
	return rows
}

// firstOf returns the first IDs of a set that come after one.
func (s *Store) firstOf(ctx context.Context, run *Run, set, after string, limit int) ([]string, error) {
	return collectIDs(s.withSets(ctx, run, `SELECT id FROM (`+set+`) AS s (id) WHERE id > $4 COLLATE "C" ORDER BY id COLLATE "C" LIMIT $5`, after, limit))
}

func collectIDs(rows pgx.Rows) ([]string, error) {
	ids, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return nil, fmt.Errorf("list products: %w", err)
	}
	return ids, nil
}

// Lacking lists, in order, the products that a run wants and has no row for.
func (s *Store) Lacking(ctx context.Context, run *Run, after string, limit int) ([]string, error) {
	wanted := `TABLE live UNION ALL TABLE in_doubt UNION ALL TABLE listed`
	if run.ProductIDs != nil {
		wanted = `SELECT unnest($3)`
	}
	return s.firstOf(ctx, run, wanted+` EXCEPT TABLE exported`, after, limit)
}

// Contradicted lists, in order, the products whose existence only JOOR's live
// API can settle: deleted ones that have a row and, if the export is whole, the
// others that have none.
func (s *Store) Contradicted(ctx context.Context, run *Run, whole bool, after string, limit int) ([]string, error) {
	set := `(TABLE deleted INTERSECT TABLE exported)`
	if whole {
		set += ` UNION ALL (TABLE live UNION ALL TABLE in_doubt EXCEPT TABLE exported)`
	}
	return s.firstOf(ctx, run, set+` EXCEPT TABLE listed`, after, limit)
}

// Controls returns a few products that JOOR should have, other than those asked
// for. It avoids the first of the catalog, which an ignored filter would give too.
func (s *Store) Controls(ctx context.Context, run *Run, asked []string, limit int) ([]string, error) {
	if run.ProductIDs == nil {
		rows, _ := s.pool.Query(ctx, `
			SELECT DISTINCT id FROM unnest((
				SELECT product_ids FROM joor.export_batches
				WHERE export_id = $1 AND rows IS NOT NULL AND NOT product_ids <@ $2 ORDER BY id DESC LIMIT 1)) AS id
			WHERE id <> ALL ($2) ORDER BY id DESC LIMIT $3`, run.exportID(), asked, limit)
		return collectIDs(rows)
	}
	const settled = `
		SELECT product_id FROM joor.product_state AS p
		WHERE account = $1 AND live AND doubt_at IS NULL AND product_id <> ALL ($2)
		AND NOT EXISTS (SELECT FROM joor.disputes AS d WHERE d.account = $1 AND d.product_id = p.product_id OFFSET 0)`
	rows, _ := s.pool.Query(ctx, `
		(`+settled+` AND product_id > $4 ORDER BY product_id LIMIT $3) UNION ALL
		(`+settled+` AND product_id < $4 ORDER BY product_id DESC LIMIT $3) LIMIT $3`,
		run.Account, run.ProductIDs, limit, asked[len(asked)-1])
	return collectIDs(rows)
}

// SaveListing keeps what GET /products said of some products.
func (s *Store) SaveListing(ctx context.Context, run *Run, ids []string, listed bool) error {
	_, err := s.pool.Exec(ctx, `
		INSERT INTO joor.export_listings SELECT DISTINCT $1::text, unnest($2::text[]), $3::boolean
		ON CONFLICT (export_id, product_id) DO UPDATE SET listed = $3`, run.exportID(), ids, listed)
	return whileStaged("keep the answer of GET /products", err)
}

// CountExport leaves one row for each product, and counts them against the
// products that are known otherwise.
func (s *Store) CountExport(ctx context.Context, run *Run) (reconcile.Counts, error) {
	if err := s.dropRepeats(ctx, run); err != nil {
		return reconcile.Counts{}, whileStaged("choose among the export's repeated rows", err)
	}
	counts, err := pgx.CollectOneRow(s.withSets(ctx, run, `
		SELECT (SELECT count(*) FROM exported), (SELECT count(*) FROM (TABLE listed EXCEPT TABLE exported) AS l),
		       (SELECT count(*) FROM (TABLE live EXCEPT TABLE exported) AS l), (SELECT count(*) FROM live)
		FROM joor.exports WHERE id = $1`), pgx.RowToStructByPos[reconcile.Counts])
	return counts, whileStaged("count the export's products", err)
}

// dropRepeats is for products that came twice: pages shift, and a page that
// broke off is read again.
func (s *Store) dropRepeats(ctx context.Context, run *Run) error {
	rows, _ := s.pool.Query(ctx, `
		SELECT DISTINCT unnest(array_agg(b.id)) FROM joor.export_batches AS b, unnest(product_ids) AS product
		WHERE export_id = $1 AND rows IS NOT NULL GROUP BY product HAVING count(*) > 1 ORDER BY 1`, run.exportID())
	batchIDs, err := pgx.CollectRows(rows, pgx.RowTo[int64])
	if err != nil || len(batchIDs) == 0 {
		return err
	}
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		var best reconcile.BestRows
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
				run.exportID(), id, idsOf(kept), packRows(kept))
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// StageAbsent gives the products that a whole export lacks batches of their own,
// so that they are compared too. It returns how many products all batches hold.
// A second call replaces the work of the first.
func (s *Store) StageAbsent(ctx context.Context, run *Run, whole bool) (products int, err error) {
	_, err = s.pool.Exec(ctx, `DELETE FROM joor.export_batches WHERE export_id = $1 AND rows IS NULL`, run.exportID())
	if err == nil && whole {
		// An ID with a comma cannot be asked for in a list of IDs.
		_, err = collectIDs(s.withSets(ctx, run, `
			INSERT INTO joor.export_batches (export_id, product_ids)
			SELECT $1, array_agg(id) FROM (
				SELECT id, (row_number() OVER (ORDER BY id) - 1) / $4 AS batch
				FROM (TABLE live UNION ALL TABLE in_doubt UNION ALL TABLE disputed EXCEPT TABLE exported) AS absent
				WHERE NOT ($5 AND id LIKE '%,%')) AS numbered
			GROUP BY batch ORDER BY batch`, stagedProducts, run.ProductIDs != nil && run.FileID == ""))
	}
	if err == nil {
		err = s.pool.QueryRow(ctx, `SELECT coalesce(sum(cardinality(product_ids)), 0) FROM joor.export_batches WHERE export_id = $1`,
			run.exportID()).Scan(&products)
	}
	return products, whileStaged("list the products that the export lacks", err)
}
