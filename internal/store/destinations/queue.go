package destinations

import (
	"context"

	"github.com/jackc/pgx/v5"

	"joorsync/internal/store"
)

// QueueChanges queues the next few thousand changes that a destination has not seen, and
// returns the destination as it then is. Safe to call from several processes.
func (s *Store) QueueChanges(ctx context.Context, d Destination) (Destination, error) {
	var batch pgx.Batch // one implicit transaction
	batch.Queue(byIndex)
	// If a crash loses this commit, the same changes are queued again.
	batch.Queue(`SELECT set_config('synchronous_commit', 'off', true) FROM joor.destinations WHERE id = $1 FOR UPDATE`, d.ID)
	batch.Queue(`
		WITH unseen AS (
			SELECT r.*, start_now, accounts IS NULL OR account = ANY (accounts) AS covered FROM joor.destinations,
			LATERAL (SELECT account, product_id, revision, seq, changed_at, parts, live FROM joor.revisions WHERE seq > through ORDER BY seq LIMIT 5000) AS r
			WHERE id = $1),
		products AS (
			SELECT account, product_id, min(revision) AS first, max(revision) AS latest, min(changed_at) AS since,
			       (array_agg(start_now AND live = (parts & 32 = 0) ORDER BY revision))[1] AS was_there,
			       (array_agg(live ORDER BY revision DESC))[1] AS live
			FROM unseen WHERE covered GROUP BY account, product_id),
		queued AS (
			INSERT INTO joor.destination_products AS p
				(destination, account, product_id, latest, revision, next, held, assumed, wanted, waiting_since, due_at)
			SELECT $1, account, product_id, latest, first - 1, first, was_there, was_there, live, since, joor.change_due_at(since) FROM products
			ON CONFLICT (destination, account, product_id) DO UPDATE
			SET latest = greatest(p.latest, excluded.latest), wanted = excluded.wanted,
			    waiting_since = least(p.waiting_since, excluded.waiting_since), due_at = least(p.due_at, excluded.due_at)
			WHERE excluded.latest >= p.next)
		UPDATE joor.destinations
		SET through = (SELECT max(seq) FROM unseen), next_try = CASE WHEN EXISTS (TABLE products) THEN not_before ELSE next_try END
		WHERE id = $1 AND EXISTS (TABLE unseen)`, d.ID)
	if err := s.DB.SendBatch(ctx, &batch).Close(); err != nil {
		return d, store.Wrap(err, "queue changes for destination %s", d.Name)
	}
	return s.Get(ctx, d.Name)
}

// Requeue says what a command does to the products that a destination is up to date with.
type Requeue int

// The choices.
const (
	NoRequeue  Requeue = iota
	JudgeAgain         // each is sent only if it has begun or stopped to belong there
	SendAgain
	// afterRestore is SendAgain for records that may be out of date. The destination may hold
	// any product that was live at some time since it was added, whatever they say.
	afterRestore
)

// queueProducts queues the live products of the destination's accounts, and whatever else it holds.
// With SendAgain, it also queues the deletes that it has been sent. A product that is
// new to the destination begins at its first change that is not queued yet, so every_change skips none.
func queueProducts(ctx context.Context, tx pgx.Tx, d Destination, requeue Requeue, productIDs []string) (int, error) {
	return store.Affected(tx.Exec(ctx, `
		WITH outdated AS (UPDATE joor.destinations SET version = version + 1 WHERE id = $1)
		INSERT INTO joor.destination_products AS p (destination, account, product_id, latest, revision, next, held, wanted, owed, waiting_since, due_at)
		SELECT $1, account, product_id, last, coalesce(unseen, last), coalesce(unseen, last), false, live, CASE WHEN $5 THEN 32 ELSE 0 END, now(), now()
		FROM joor.product_state AS s
		LEFT JOIN (SELECT account, product_id, min(revision) AS unseen FROM joor.revisions
		           WHERE seq > (SELECT through FROM joor.destinations WHERE id = $1) GROUP BY account, product_id) AS u USING (account, product_id)
		LEFT JOIN LATERAL (SELECT held, seq FROM joor.destination_products
		                   WHERE (destination, account, product_id) = ($1, s.account, s.product_id) OFFSET 0) AS known ON true,
		LATERAL (SELECT coalesce(max(revision), 0) AS last FROM joor.revisions WHERE (account, product_id) = (s.account, s.product_id)) AS r
		WHERE (known.held OR ($2::text[] IS NULL OR account = ANY ($2))
		       AND (live OR $3 AND known.seq > 0 OR $5 AND (state ->> 'deleted_at')::timestamptz > $6))
		  AND ($4::text[] IS NULL OR product_id = ANY ($4))
		ORDER BY account, product_id
		ON CONFLICT (destination, account, product_id) DO UPDATE
		SET latest = greatest(p.latest, excluded.latest), waiting_since = coalesce(p.waiting_since, now()), due_at = least(p.due_at, now()),
		    owed = p.owed | excluded.owed | CASE WHEN $3 AND (p.held OR NOT excluded.wanted) THEN 32 ELSE 0 END`,
		store.PlanAnew, d.ID, d.Accounts, requeue >= SendAgain, productIDs, requeue == afterRestore, d.AddedAt))
}

// judgeSentAgain is JudgeAgain for start: now. It queues only the products that the destination has been sent and holds.
// Those that it has never been sent are forgotten, unless a change of theirs waits, and so are judged when they next change.
func judgeSentAgain(ctx context.Context, tx pgx.Tx, d Destination) (int, error) {
	return store.Affected(tx.Exec(ctx, `
		WITH outdated AS (UPDATE joor.destinations SET version = version + 1 WHERE id = $1),
		forgotten AS (
			DELETE FROM joor.destination_products
			WHERE destination = $1 AND seq = 0 AND (due_at IS NULL OR revision = latest))
		UPDATE joor.destination_products SET waiting_since = coalesce(waiting_since, now()), due_at = least(due_at, now())
		WHERE destination = $1 AND seq > 0 AND held`, d.ID))
}
