package destinations

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"joorsync/internal/catalog"
	"joorsync/internal/destination"
)

// forEachPart repeats SQL for each part. In it, %[1]s is the part's name and %[2]d its number.
func forEachPart(sql, between string) string {
	var each []string
	for part := range catalog.NumParts {
		each = append(each, fmt.Sprintf(sql, part, part))
	}
	return strings.Join(each, between)
}

// selectTarget gives the parts of product k at its target, and as they were before if a revision since has replaced them.
// The target is nearly always the product's last revision, and then its own row saves a look in the history for each part.
var selectTarget = `
	SELECT r.revision, r.seq, r.changed_at, r.live, ` + forEachPart(`
		CASE WHEN p.revision = r.revision AND p.live AND p.shown & (1 << %[2]d) > 0 THEN p.%[1]s ELSE (
			SELECT %[1]s FROM joor.product_revisions WHERE (account, product_id, revision) = (k.account, k.id, r.revision)) END AS %[1]s,
		CASE WHEN k.acknowledged < r.revision THEN (
			SELECT value FROM joor.past_values AS v WHERE (v.account, v.product_id, v.part) = (k.account, k.id, %[2]d)
			AND v.revision > k.acknowledged AND v.revision <= r.revision ORDER BY v.revision LIMIT 1) END AS old_%[1]s`, `, `) + `
	FROM (SELECT * FROM joor.revisions WHERE (account, product_id) = (k.account, k.id) AND revision >= k.target ORDER BY revision LIMIT 1) AS r,
	     joor.product_state AS p
	WHERE (p.account, p.product_id) = (k.account, k.id) OFFSET 0`

// selectContent stops once the values, as they are stored, add up to $5 bytes. That is
// less exact than store.WithinBytes, which would make this take half as long again.
var selectContent = `
	SELECT coalesce(revision, 0), coalesce(seq, 0), changed_at, coalesce(live, false), ` + forEachPart(`%[1]s::text, old_%[1]s::text`, `, `) + `
	FROM (SELECT n, t.*, sum(` + forEachPart(`coalesce(pg_column_size(%[1]s), 0) + coalesce(pg_column_size(old_%[1]s), 0)`, ` + `) + `)
	             OVER (ORDER BY n ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS bytes_before
	      FROM unnest((SELECT $1::text[]), $2::text[], $3::bigint[], $4::bigint[]) WITH ORDINALITY AS k (account, id, acknowledged, target, n)
	      LEFT JOIN LATERAL (` + selectTarget + `) AS t ON true) AS page
	WHERE coalesce(bytes_before, 0) < $5 ORDER BY n`

// load reads the products' content from the history, and tells how many it got
// through before the bytes ran out. One that is not there counts as deleted.
func (s *Store) load(ctx context.Context, waiting []destination.Waiting, ask Ask) (loaded int, _ error) {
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
	rows, _ := s.DB.Query(ctx, selectContent, accounts, ids, from, targets, ask.Bytes)
	for bytes := 0; bytes < ask.Bytes && rows.Next(); loaded++ {
		w := &waiting[loaded]
		t, p, r := &w.Target, &w.Content, &w.Replaced
		if rows.Scan(&t.Number, &t.Seq, orZero(&t.At), &t.Live, &p[0], &r[0], &p[1], &r[1], &p[2], &r[2], &p[3], &r[3], &p[4], &r[4]) != nil {
			break
		}
		t.Number, t.At = max(t.Number, targets[loaded]), cmp.Or(t.At, w.Since) // the same on a retry
		bytes += p.Size() + r.Size()
	}
	rows.Close()
	return loaded, rows.Err()
}
