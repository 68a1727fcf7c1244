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

// Tallies returns each destination's Tally, by ID. It counts one account's products, or all if account is empty.
func (s *Store) Tallies(ctx context.Context, account string) (map[int64]Tally, error) {
	rows, _ := s.DB.Query(ctx, `
		SELECT d.id, coalesce(q.holds, 0), coalesce(q.wanted, 0) + u.wanted, coalesce(q.waiting, 0) + u.waiting,
		       least(q.since, u.since), least(q.untried_since, u.since), u.changes, coalesce(q.taken, 0), coalesce(q.changed, 0),
		       coalesce(q.set_aside, 0), q.set_aside_since, q.example,
		       ARRAY(SELECT key FROM joor.destination_secrets WHERE destination = d.name ORDER BY key)
		FROM joor.destinations AS d
		LEFT JOIN (
			SELECT destination,
			       count(*) FILTER (WHERE held AND taken_at IS NOT NULL) AS holds,
			       count(*) FILTER (WHERE wanted) AS wanted,
			       count(*) FILTER (WHERE waits) AS waiting,
			       min(waiting_since) FILTER (WHERE waits) AS since,
			       min(waiting_since) FILTER (WHERE waits AND reason = '') AS untried_since,
			       count(*) FILTER (WHERE taken_at > (SELECT now() - $2::interval)) AS taken,
			       count(*) FILTER (WHERE waits AND waiting_since > (SELECT now() - $2::interval) AND due_at <= (SELECT joor.change_due_at(now()))) AS changed,
			       count(set_aside_at) AS set_aside, min(set_aside_at) AS set_aside_since,
			       min(ARRAY[account, product_id, reason]) FILTER (WHERE set_aside_at IS NOT NULL) AS example
			FROM (SELECT *, due_at IS NOT NULL AND set_aside_at IS NULL AS waits FROM joor.destination_products) AS p
			WHERE $1 IN ('', account) GROUP BY destination) AS q ON q.destination = d.id,
		LATERAL (
			SELECT coalesce(sum(changes), 0)::bigint AS changes, count(*) FILTER (WHERE p.due_at IS NULL) AS waiting,
			       min(since) FILTER (WHERE p.set_aside_at IS NULL) AS since,
			       coalesce(sum(live::int - coalesce(p.wanted, false)::int), 0) AS wanted
			FROM (
				SELECT account, product_id, count(*) AS changes, min(changed_at) AS since, (array_agg(live ORDER BY seq DESC))[1] AS live
				FROM (SELECT * FROM joor.revisions
				      WHERE seq > d.through AND (d.accounts IS NULL OR account = ANY (d.accounts)) AND $1 IN ('', account)
				      ORDER BY seq LIMIT $3) AS r
				GROUP BY account, product_id) AS c
			LEFT JOIN LATERAL (
				SELECT due_at, set_aside_at, wanted FROM joor.destination_products
				WHERE (destination, account, product_id) = (d.id, c.account, c.product_id) OFFSET 0) AS p ON true) AS u`,
		account, RecentTime, UnqueuedLimit)
	var (
		id      int64
		t       Tally
		tallies = map[int64]Tally{}
	)
	_, err := pgx.ForEachRow(rows, []any{
		&id, &t.Holds, &t.Wanted, &t.Waiting, orZero(&t.WaitingSince), orZero(&t.UntriedSince), &t.Unqueued,
		&t.RecentlyTaken, &t.RecentlyChanged, &t.SetAside, orZero(&t.SetAsideSince), &t.Example, &t.Secrets,
	}, func() error {
		tallies[id], t = t, Tally{}
		return nil
	})
	return tallies, store.Wrap(err, "count the destinations' products")
}

// Refusal is the products that are set aside with the same answer.
type Refusal struct {
	Reason   string            `json:"reason"`
	Answer   string            `json:"answer"` // empty if no request was made, as when the filter fails
	Count    int               `json:"count"`
	Products []SetAsideProduct `json:"products"` // may be fewer than Count
}

// SetAsideProduct is one product of a Refusal.
type SetAsideProduct struct {
	Account    string    `json:"account"`
	ProductID  string    `json:"product_id"`
	SetAsideAt time.Time `json:"set_aside_at"`
	NextTry    time.Time `json:"next_try"`
}

// Refusals returns a destination's commonest refusals, each with its first products. A limit of 0 is none.
func (s *Store) Refusals(ctx context.Context, d Destination, limit int) ([]Refusal, error) {
	// An answer can have 64 KiB, so the products are sorted by its hash, and it is read once for each group.
	refusals, err := store.All[Refusal](s.DB.Query(ctx, `
		SELECT g.reason, (SELECT answer FROM joor.destination_products WHERE (destination, account, product_id) = ($1, first[1], first[2])), n, products
		FROM (
			SELECT reason, n, min(ARRAY[account, product_id]) AS first,
			       json_agg(json_build_object('account', account, 'product_id', product_id, 'set_aside_at', set_aside_at,
			                                  'next_try', greatest(due_at, now())) ORDER BY place) AS products
			FROM (
				SELECT *, count(*) OVER alike AS n, row_number() OVER (alike ORDER BY account, product_id) AS place
				FROM (SELECT account, product_id, set_aside_at, due_at, reason, sha256(convert_to(answer, 'UTF8')) AS hash
				      FROM joor.destination_products WHERE destination = $1 AND due_at IS NOT NULL AND set_aside_at IS NOT NULL OFFSET 0) AS p
				WINDOW alike AS (PARTITION BY reason, hash)) AS p
			WHERE $2 = 0 OR place <= $2
			GROUP BY reason, hash, n ORDER BY n DESC, first LIMIT nullif($2, 0)) AS g
		ORDER BY n DESC, first`, d.ID, limit))
	return refusals, store.Wrap(err, "read what destination %s has set aside", d.Name)
}

// Copy is what is known of one destination's copy of a product.
type Copy struct {
	Known        bool // the destination has a record of it
	Held         bool
	WaitingSince time.Time // zero unless something is to be sent or judged, even if it is not queued yet
	TakenAt      time.Time
	SetAsideAt   time.Time
	Reason       string
	Answer       string
}

// Copies returns each destination's Copy of a product, by ID.
func (s *Store) Copies(ctx context.Context, account, productID string) (map[int64]Copy, error) {
	rows, _ := s.DB.Query(ctx, `
		SELECT id, p.held IS NOT NULL, coalesce(held, false),
		       least(waiting_since, (
				SELECT min(changed_at) FROM joor.revisions
				WHERE (account, product_id) = ($1, $2) AND seq > through AND (accounts IS NULL OR $1 = ANY (accounts)))),
		       p.taken_at, set_aside_at, coalesce(p.reason, ''), coalesce(p.answer, '')
		FROM joor.destinations LEFT JOIN joor.destination_products AS p ON (destination, account, product_id) = (id, $1, $2)`, account, productID)
	var (
		id     int64
		c      Copy
		copies = map[int64]Copy{}
	)
	_, err := pgx.ForEachRow(rows, []any{
		&id, &c.Known, &c.Held, orZero(&c.WaitingSince), orZero(&c.TakenAt), orZero(&c.SetAsideAt), &c.Reason, &c.Answer,
	}, func() error {
		copies[id] = c
		return nil
	})
	return copies, store.Wrap(err, "read what the destinations hold of product %s", productID)
}
