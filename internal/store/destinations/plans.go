package destinations

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// byIndex makes PostgreSQL use the indexes until the transaction ends. A destination's queue grows from
// nothing to the whole catalog at once, and a plan that was made for the empty table would read all of it for each row.
// Compiling a query, which a high estimate leads to, would take longer than running it.
const byIndex = `SELECT set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true)`

// read runs a query by index, in one round trip.
func read[T any](ctx context.Context, s *Store, scan pgx.RowToFunc[T], sql string, args ...any) (found []T, _ error) {
	var batch pgx.Batch // one implicit transaction
	batch.Queue(byIndex)
	batch.Queue(sql, args...).Query(func(rows pgx.Rows) (err error) {
		found, err = pgx.CollectRows(rows, scan)
		return err
	})
	err := s.DB.SendBatch(ctx, &batch).Close()
	return found, err
}

// transact runs a transaction by index. Its last setting frees the locks of a process whose network has gone silent.
func (s *Store) transact(ctx context.Context, do func(pgx.Tx) error) error {
	const begin = `BEGIN ISOLATION LEVEL READ COMMITTED; ` + byIndex + `, set_config('idle_in_transaction_session_timeout', '30s', true)`
	return pgx.BeginTxFunc(ctx, s.DB, pgx.TxOptions{BeginQuery: begin}, do)
}
