package destinations

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"joorsync/internal/store"
)

const (
	// UnqueuedLimit is the most changes that a Tally counts of those that no worker has queued yet.
	UnqueuedLimit = 10_000
	// RecentTime is how far back a Tally's recent counts go. The lowest rate allows one request in that time.
	RecentTime = time.Hour
)

// Tally counts a destination's products. One that is set aside does not count as waiting.
type Tally struct {
	Holds  int // it has acknowledged them, and no delete since
	Wanted int // with a filter, this includes the waiting ones that it has yet to judge

	Waiting      int
	WaitingSince time.Time // zero if none waits
	UntriedSince time.Time // the same for those that have not failed
	Unqueued     int       // changes, whose products are among the waiting

	RecentlyTaken   int
	RecentlyChanged int // of the waiting ones

	SetAside      int
	SetAsideSince time.Time
	Example       []string // the account, ID and reason of one that is set aside

	Secrets []string // their keys
}

// In selectTallies, a reads every row, and so counts as little as it can. q reads only the queue, and u the changes that are not queued yet.
const selectTallies = `
	SELECT d.id, coalesce(a.holds, 0), coalesce(a.wanted, 0) + u.wanted, coalesce(q.waiting, 0) + u.waiting,
	       least(q.since, u.since), least(q.untried_since, u.since), u.changes, coalesce(a.taken, 0), coalesce(q.changed, 0),
	       coalesce(q.set_aside, 0), q.set_aside_since, q.example,
	       ARRAY(SELECT key FROM joor.destination_secrets WHERE destination = d.name ORDER BY key)
	FROM joor.destinations AS d
	LEFT JOIN (
		SELECT destination,
		       count(*) FILTER (WHERE held AND taken_at IS NOT NULL) AS holds,
		       count(*) FILTER (WHERE wanted) AS wanted,
		       count(*) FILTER (WHERE taken_at > (SELECT now() - $2::interval)) AS taken
		FROM joor.destination_products
		WHERE destination = ANY ($4) AND ($1 = '' OR account = $1) GROUP BY destination) AS a ON a.destination = d.id
	LEFT JOIN (
		SELECT destination,
		       count(*) FILTER (WHERE waits) AS waiting,
		       min(waiting_since) FILTER (WHERE waits) AS since,
		       min(waiting_since) FILTER (WHERE waits AND reason = '') AS untried_since,
		       count(*) FILTER (WHERE waits AND waiting_since > (SELECT now() - $2::interval) AND due_at <= (SELECT joor.change_due_at(now()))) AS changed,
		       count(set_aside_at) AS set_aside, min(set_aside_at) AS set_aside_since,
		       min(ARRAY[account, product_id, reason]) FILTER (WHERE set_aside_at IS NOT NULL) AS example
		FROM (SELECT *, set_aside_at IS NULL AS waits FROM joor.destination_products WHERE due_at IS NOT NULL) AS p
		WHERE destination = ANY ($4) AND ($1 = '' OR account = $1) GROUP BY destination) AS q ON q.destination = d.id,
	LATERAL (
		SELECT coalesce(sum(changes), 0)::bigint AS changes, count(*) FILTER (WHERE p.due_at IS NULL) AS waiting,
		       min(since) FILTER (WHERE p.set_aside_at IS NULL) AS since,
		       coalesce(sum(live::int - coalesce(p.wanted, false)::int), 0) AS wanted
		FROM (
			SELECT account, product_id, count(*) AS changes, min(changed_at) AS since, (array_agg(live ORDER BY seq DESC))[1] AS live
			FROM (SELECT * FROM joor.revisions
			      WHERE seq > d.through AND (d.accounts IS NULL OR account = ANY (d.accounts)) AND ($1 = '' OR account = $1)
			      ORDER BY seq LIMIT $3) AS r
			GROUP BY account, product_id) AS c
		LEFT JOIN LATERAL (
			SELECT due_at, set_aside_at, wanted FROM joor.destination_products
			WHERE (destination, account, product_id) = (d.id, c.account, c.product_id) OFFSET 0) AS p ON true) AS u
	WHERE d.id = ANY ($4)`

// Tallies returns each destination's Tally, by ID. It counts one account's products, or all if account is empty.
func (s *Store) Tallies(ctx context.Context, account string, of ...Destination) (map[int64]Tally, error) {
	var ids []int64
	for _, d := range of {
		ids = append(ids, d.ID)
	}
	tallies := map[int64]Tally{}
	err := s.transact(ctx, func(tx pgx.Tx) error {
		// This does read every row, and is planned for the table as it is.
		if _, err := tx.Exec(ctx, `SET LOCAL enable_seqscan = on`); err != nil {
			return err
		}
		var (
			id int64
			t  Tally
		)
		rows, _ := tx.Query(ctx, selectTallies, store.PlanAnew, account, RecentTime, UnqueuedLimit, ids)
		_, err := pgx.ForEachRow(rows, []any{
			&id, &t.Holds, &t.Wanted, &t.Waiting, orZero(&t.WaitingSince), orZero(&t.UntriedSince), &t.Unqueued,
			&t.RecentlyTaken, &t.RecentlyChanged, &t.SetAside, orZero(&t.SetAsideSince), &t.Example, &t.Secrets,
		}, func() error {
			tallies[id], t = t, Tally{}
			return nil
		})
		return err
	})
	return tallies, store.Wrap(err, "count the destinations' products")
}
