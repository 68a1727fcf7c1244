package destinations

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"joorsync/internal/catalog"
	"joorsync/internal/destination"
	"joorsync/internal/store"
)

// Ask says how much of a destination's queue to read.
type Ask struct {
	Products, Bytes int
	EveryChange     bool
	Except          []*destination.Turn // products that are being sent
}

// Waiting returns the products whose turn has come, and reports whether those are all. While nothing goes through, it
// takes first those that have not failed yet, the newest first, since the head of the queue may be what is wrong.
func (s *Store) Waiting(ctx context.Context, d Destination, ask Ask) (waiting []destination.Waiting, all bool, err error) {
	order := `due_at`
	if d.Failing() {
		order = `set_aside_at IS NOT NULL, reason <> '', CASE WHEN reason = '' THEN waiting_since END DESC, random()`
	}
	waiting, err = read(ctx, s, scanWaiting, `
		SELECT account, product_id, waiting_since, latest, held, assumed, wanted, revision, next, owed, seq, attempt,
		       taken_at, failed_at, set_aside_at, reason, answer
		FROM joor.destination_products WHERE destination = $1 AND due_at <= now() ORDER BY `+order+` LIMIT $2`, d.ID, ask.Products+len(ask.Except))
	except := make(map[store.Key]bool, len(ask.Except))
	for _, t := range ask.Except {
		except[store.Key{Account: t.Account, ID: t.ID}] = true
	}
	waiting = slices.DeleteFunc(waiting, func(w destination.Waiting) bool { return except[store.Key{Account: w.Account, ID: w.ID}] })
	loaded := 0
	if err == nil && len(waiting) > 0 {
		loaded, err = s.load(ctx, waiting[:min(len(waiting), ask.Products)], ask)
	}
	return waiting[:loaded], loaded == len(waiting) && loaded < ask.Products, store.Wrap(err, "read what waits for destination %s", d.Name)
}

func scanWaiting(row pgx.CollectableRow) (w destination.Waiting, err error) {
	var owed int16
	err = row.Scan(&w.Account, &w.ID, &w.Since, &w.Latest, &w.Held, &w.Assumed, &w.Wanted, &w.Revision, &w.Next, &owed, &w.Seq, &w.Attempt,
		orZero(&w.TakenAt), orZero(&w.FailedAt), orZero(&w.SetAsideAt), &w.Reason, &w.Answer)
	w.Owed = catalog.Parts(owed)
	return w, err
}

// forEachPart repeats SQL for each part. In it, %[1]s is the part's name and %[2]d its number.
func forEachPart(sql, between string) string {
	var each []string
	for part := range catalog.NumParts {
		each = append(each, fmt.Sprintf(sql, part, part))
	}
	return strings.Join(each, between)
}

// selectContent gives each product's parts at its target, and as they were before if a revision since has replaced them.
// The target is nearly always the product's last revision, and then its own row saves a look in the history for each part.
var selectContent = store.WithinBytes(
	`n, coalesce(revision, 0), coalesce(seq, 0), changed_at, coalesce(live, false), `+forEachPart(`%[1]s, old_%[1]s`, `, `), `
	SELECT *, `+forEachPart(`coalesce(octet_length(%[1]s), 0) + coalesce(octet_length(old_%[1]s), 0)`, ` + `)+` AS bytes FROM (
		SELECT r.revision, r.seq, r.changed_at, r.live, `+forEachPart(`
			CASE WHEN p.revision = r.revision AND p.live AND p.shown & (1 << %[2]d) > 0 THEN p.%[1]s ELSE r.%[1]s END::text AS %[1]s,
			CASE WHEN k.acknowledged < r.revision THEN (
				SELECT value::text FROM joor.past_values AS v WHERE (v.account, v.product_id, v.part) = (k.account, k.id, %[2]d)
				AND v.revision > k.acknowledged AND v.revision <= r.revision ORDER BY v.revision LIMIT 1) END AS old_%[1]s`, `, `)+`
		FROM (SELECT ($3::text[])[n], ($4::text[])[n], ($5::bigint[])[n], ($6::bigint[])[n] OFFSET 0) AS k (account, id, acknowledged, target),
		LATERAL (SELECT revision FROM joor.revisions WHERE (account, product_id) = (k.account, k.id) AND revision >= k.target ORDER BY revision LIMIT 1) AS t,
		joor.product_revisions AS r, joor.product_state AS p
		WHERE (r.account, r.product_id, r.revision) = (k.account, k.id, t.revision) AND (p.account, p.product_id) = (k.account, k.id) OFFSET 0) AS target`)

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
	_, err = pgx.ForEachRow(rows, []any{&loaded, &t.Number, &t.Seq, orZero(&t.At), &t.Live, &p[0], &r[0], &p[1], &r[1], &p[2], &r[2], &p[3], &r[3], &p[4], &r[4]}, func() error {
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
