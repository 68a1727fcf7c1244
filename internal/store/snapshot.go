package store

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// Snapshot calls read with a transaction that sees the database as it is at one moment.
func (db *DB) Snapshot(ctx context.Context, read func(Querier) error) error {
	snapshot := pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}
	return pgx.BeginTxFunc(ctx, db, snapshot, func(tx pgx.Tx) error { return read(tx) })
}

// PlanAnew goes before a query's arguments, and makes PostgreSQL plan it for their
// values each time. That is for queries whose best plan depends on them.
const PlanAnew = pgx.QueryExecModeCacheDescribe

// WithinBytes selects columns from the rows that a query gives for n = 1, 2, … up to $1, and
// stops once their bytes add up to $2. So PostgreSQL unpacks nothing beyond the page.
//
// nth can refer to n, gives one row or none, and has a column named bytes, which is null where it gave none.
func WithinBytes(columns, nth string) string {
	row := `SELECT n, so_far + coalesce(nth.bytes, 0) AS total, nth.* FROM `
	join := ` AS step LEFT JOIN LATERAL (` + nth + ` OFFSET 0) AS nth ON true`
	return `WITH RECURSIVE page AS (` +
		row + `(SELECT 1 AS n, 0::bigint AS so_far WHERE $1::int > 0)` + join + ` UNION ALL ` +
		row + `(SELECT n + 1 AS n, total AS so_far FROM page WHERE n < $1 AND total < $2::bigint)` + join + `)
		SELECT ` + columns + ` FROM page ORDER BY n`
}
