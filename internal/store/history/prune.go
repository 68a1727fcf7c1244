package history

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"joorsync/internal/store"
)

// Prune moves the beginning of the history towards a time, past about limit revisions, and counts
// them. Each product keeps its last revision from before, and every value that still held then.
func Prune(ctx context.Context, db *store.DB, to time.Time, limit int) (passed int, err error) {
	err = pgx.BeginTxFunc(ctx, db, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
		from, err := store.Value[time.Time](tx.Query(ctx, `SELECT begins_at FROM joor.history_start FOR UPDATE`))
		if err != nil || !to.After(from) {
			return err
		}
		// The search index and the destinations find their work in the revisions, so none goes before they are done with it.
		to, err := store.Value[time.Time](tx.Query(ctx, `
			UPDATE joor.history_start SET begins_at = greatest($1, least($2,
				(SELECT changed_at FROM joor.revisions WHERE changed_at > $1 ORDER BY changed_at OFFSET $3 - 1 LIMIT 1),
				(SELECT (SELECT changed_at - interval '1 us' FROM joor.revisions WHERE seq > through ORDER BY seq LIMIT 1) FROM joor.search_progress),
				(SELECT min((SELECT changed_at - interval '1 us' FROM joor.revisions WHERE seq > through ORDER BY seq LIMIT 1)) FROM joor.destinations),
				(SELECT min(waiting_since) - interval '1 us' FROM joor.destination_products WHERE due_at IS NOT NULL)))
			RETURNING begins_at`, from, to, limit))
		if err != nil {
			return err
		}
		passed, err = store.Value[int](tx.Query(ctx, `
			WITH passed AS (SELECT account, product_id, revision, live FROM joor.revisions WHERE changed_at > $1 AND changed_at <= $2),
			last AS (SELECT DISTINCT ON (account, product_id) * FROM passed ORDER BY account, product_id, revision DESC),
			revisions AS (
				DELETE FROM joor.revisions AS r USING last
				WHERE (r.account, r.product_id) = (last.account, last.product_id) AND r.revision < last.revision),
			past_values AS ( -- a delete keeps what the product was
				DELETE FROM joor.past_values AS v USING last
				WHERE (v.account, v.product_id) = (last.account, last.product_id) AND v.revision < last.revision + last.live::int)
			SELECT count(*) FROM passed`, store.PlanAnew, from, to))
		return err
	})
	return passed, store.Wrap(err, "prune the history")
}
