package destinations

import (
	"cmp"
	"context"

	"github.com/jackc/pgx/v5"

	"joorsync/internal/catalog"
	"joorsync/internal/destination"
	"joorsync/internal/store"
)

// Ask says how much of a destination's queue to read.
type Ask struct {
	Products, Bytes int
	EveryChange     bool
}

// Waiting returns the products whose turn has come, and reports whether those are all. While nothing goes through, it
// takes first those that have not failed yet, the newest first, since the head of the queue may be what is wrong.
func (s *Store) Waiting(ctx context.Context, d Destination, ask Ask) (waiting []destination.Waiting, all bool, err error) {
	order := `due_at`
	if d.Failing() {
		order = `set_aside_at IS NOT NULL, reason <> '', CASE WHEN reason = '' THEN waiting_since END DESC, random()`
	}
	rows, _ := s.DB.Query(ctx, `
		SELECT account, product_id, waiting_since, latest, held, assumed, wanted, revision, next, owed, seq, attempt,
		       taken_at, failed_at, set_aside_at, reason, answer
		FROM joor.destination_products WHERE destination = $1 AND due_at <= now() ORDER BY `+order+` LIMIT $2`, d.ID, ask.Products)
	waiting, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (w destination.Waiting, err error) {
		var owed int16
		err = row.Scan(&w.Account, &w.ID, &w.Since, &w.Latest, &w.Held, &w.Assumed, &w.Wanted, &w.Revision, &w.Next, &owed, &w.Seq, &w.Attempt,
			orZero(&w.TakenAt), orZero(&w.FailedAt), orZero(&w.SetAsideAt), &w.Reason, &w.Answer)
		w.Owed = catalog.Parts(owed)
		return w, err
	})
	loaded := 0
	if err == nil && len(waiting) > 0 {
		loaded, err = s.load(ctx, waiting, ask)
	}
	return waiting[:loaded], loaded == len(waiting) && loaded < ask.Products, store.Wrap(err, "read what waits for destination %s", d.Name)
}

// replaced selects the value that a part had at the revision $5[n], if a revision up to r has replaced it.
func replaced(part string) string {
	return `(SELECT value::text FROM joor.past_values AS v
	         WHERE ($5::bigint[])[n] < r.revision AND (v.account, v.product_id, v.part) = (r.account, r.product_id, ` + part + `)
	           AND v.revision > ($5::bigint[])[n] AND v.revision <= r.revision ORDER BY v.revision LIMIT 1)`
}

var selectContent = store.WithinBytes(
	`n, coalesce(revision, 0), coalesce(seq, 0), changed_at, coalesce(live, false), p0, p1, p2, p3, p4, r0, r1, r2, r3, r4`, `
	SELECT *, octet_length(concat(p0, p1, p2, p3, p4, r0, r1, r2, r3, r4)) AS bytes FROM (
		SELECT revision, seq, changed_at, live,
		       core::text AS p0, images::text AS p1, colors::text AS p2, prices::text AS p3, collections::text AS p4,
		       `+replaced("0")+` AS r0, `+replaced("1")+` AS r1, `+replaced("2")+` AS r2, `+replaced("3")+` AS r3, `+replaced("4")+` AS r4
		FROM joor.product_revisions AS r
		WHERE account = ($3::text[])[n] AND product_id = ($4::text[])[n] AND revision >= ($6::bigint[])[n]
		ORDER BY revision LIMIT 1) AS target`)

// load reads the products' content from the history, and tells how many it got
// through before the bytes ran out. One that is not there counts as deleted.
func (s *Store) load(ctx context.Context, waiting []destination.Waiting, ask Ask) (loaded int, err error) {
	var (
		accounts, ids []string
		from, targets []int64
	)
	for _, w := range waiting {
		target := w.Latest
		if ask.EveryChange {
			target = min(w.Next, w.Latest)
		}
		accounts, ids, from, targets = append(accounts, w.Account), append(ids, w.ID), append(from, w.Revision), append(targets, target)
	}
	rows, _ := s.DB.Query(ctx, selectContent, len(waiting), ask.Bytes, accounts, ids, from, targets)
	var (
		t    destination.Revision
		p, r destination.Content
	)
	_, err = pgx.ForEachRow(rows, []any{&loaded, &t.Number, &t.Seq, orZero(&t.At), &t.Live, &p[0], &p[1], &p[2], &p[3], &p[4], &r[0], &r[1], &r[2], &r[3], &r[4]}, func() error {
		w := &waiting[loaded-1]
		w.Target, w.Content, w.Replaced = t, p, r
		w.Target.Number = max(t.Number, targets[loaded-1])
		w.Target.At = cmp.Or(t.At, w.Since) // the same on a retry
		return nil
	})
	return loaded, err
}

// EachHeld calls do with each live product that a destination has been sent and holds, as the mirror has it now.
func (s *Store) EachHeld(ctx context.Context, d Destination, do func(destination.Product) error) error {
	rows, _ := s.DB.Query(ctx, `
		SELECT account, product_id, core::text, images::text, colors::text, prices::text, collections::text
		FROM joor.destination_products JOIN joor.products USING (account, product_id) WHERE destination = $1 AND held AND seq > 0`, d.ID)
	var p destination.Product
	c := &p.Content
	_, err := pgx.ForEachRow(rows, []any{&p.Account, &p.ID, &c[0], &c[1], &c[2], &c[3], &c[4]}, func() error { return do(p) })
	return store.Wrap(err, "read what destination %s holds", d.Name)
}
