package history

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/jackc/pgx/v5"

	"joorsync/internal/catalog"
	"joorsync/internal/store"
	"joorsync/internal/store/feed"
)

// Row is a row of joor.history. Its values are never decoded, so no digit of a number is lost.
type Row struct {
	Seq       int64              `json:"seq"`
	Account   string             `json:"account"`
	ProductID string             `json:"product_id"`
	Part      string             `json:"part"`
	Before    jsontext.Value     `json:"before"`
	After     jsontext.Value     `json:"after"`
	VersionAt time.Time          `json:"version_at"`
	ChangedAt time.Time          `json:"changed_at"`
	Source    catalog.SourceKind `json:"source"`
	SourceID  string             `json:"source_id"`

	Core []byte `json:"-"` // the product's own fields at the time
}

// Filter picks rows of the history. An empty field picks all, except for Accounts.
type Filter struct {
	Accounts     []string
	ProductIDs   []string
	Parts        catalog.Parts // may have catalog.WholeProduct
	Since, Until time.Time     // both are included
}

func (f Filter) parts() catalog.Parts {
	return cmp.Or(f.Parts, catalog.AllParts.With(catalog.WholeProduct))
}

// Page is some changes, newest first. It has all the picked rows of each.
type Page struct {
	Rows []Row
	Next *feed.Cursor // the following page comes before it; nil if there is none
}

// Begins is the earliest time for which the history can tell what the catalog was.
func Begins(ctx context.Context, db store.Querier) (time.Time, error) {
	begins, err := store.Value[time.Time](db.Query(ctx, `SELECT begins_at FROM joor.history_start`))
	return begins, store.Wrap(err, "read when the history begins")
}

// Read returns the changes before a cursor, which is zero for the newest. The page ends
// at maxChanges, or once its JSON has reached maxBytes. db must be a snapshot.
func Read(ctx context.Context, db store.Querier, f Filter, before feed.Cursor, maxChanges, maxBytes int) (page Page, _ error) {
	where, args := f.where(before)
	places, err := store.All[feed.Cursor](db.Query(ctx, `SELECT seq, changed_at FROM joor.revisions WHERE `+where+` ORDER BY changed_at DESC, seq DESC LIMIT $8`,
		append(append([]any{store.PlanAnew}, args...), maxChanges+1)...))
	if err != nil {
		return page, store.Wrap(err, "read the history")
	}
	seqs := make([]int64, min(len(places), maxChanges))
	for i := range seqs {
		seqs[i] = places[i].Seq
	}
	var done int
	if page.Rows, done, err = load(ctx, db, seqs, f.parts(), maxBytes); err == nil && done < len(places) {
		page.Next = &places[done-1]
	}
	return page, store.Wrap(err, "read the history")
}

// Count counts the rows that a filter picks.
func Count(ctx context.Context, db store.Querier, f Filter) (int, error) {
	where, args := f.where(feed.Cursor{})
	n, err := store.Value[int](db.Query(ctx, `
		SELECT count(*) FROM joor.revisions JOIN unnest('{1,2,4,8,16,32}'::smallint[]) AS part ON parts & $3::smallint & part <> 0 WHERE `+where, append([]any{store.PlanAnew}, args...)...))
	return n, store.Wrap(err, "count the changes")
}

// where has seven arguments. It must be planned anew, which removes the tests of those that are null.
func (f Filter) where(before feed.Cursor) (string, []any) {
	return strings.Join([]string{
			`account = ANY ($1)`,
			`($2::text[] IS NULL OR product_id = ANY ($2))`,
			`parts & $3::smallint <> 0`,
			`changed_at > (SELECT begins_at FROM joor.history_start)`,
			`($4::timestamptz IS NULL OR changed_at >= $4)`,
			`($5::timestamptz IS NULL OR changed_at <= $5)`,
			`($6::timestamptz IS NULL OR changed_at <= $6 AND (changed_at < $6 OR seq < $7))`,
		}, ` AND `),
		[]any{f.Accounts, f.ProductIDs, int16(f.parts()), store.OrNull(f.Since), store.OrNull(f.Until), store.OrNull(before.ChangedAt), before.Seq}
}

// load reads some parts of changes. It stops once their JSON has reached maxBytes, so it also tells how many it got through.
func load(ctx context.Context, db store.Querier, seqs []int64, parts catalog.Parts, maxBytes int) (found []Row, done int, err error) {
	rows, _ := db.Query(ctx, store.WithinBytes(`n, seq, account, product_id, version_at, changed_at, source, source_id, core, parts, befores, afters`, `
		SELECT seq, account, product_id, version_at, changed_at, source, source_id, core::text, h.*
		FROM joor.product_revisions AS r, LATERAL (
			SELECT array_agg(part) AS parts, array_agg(before) AS befores, array_agg(after) AS afters, sum(octet_length(before) + octet_length(after)) AS bytes
			FROM (SELECT part, coalesce(before::text, 'null') AS before, coalesce(after::text, 'null') AS after
			      FROM joor.history WHERE seq = r.seq AND part = ANY ($4) ORDER BY array_position($4, part) OFFSET 0) AS h) AS h
		WHERE seq = ($3::bigint[])[n]`), len(seqs), maxBytes, seqs, parts.Subjects())
	var (
		r               Row
		names           []string
		befores, afters [][]byte
	)
	_, err = pgx.ForEachRow(rows, []any{&done, &r.Seq, &r.Account, &r.ProductID, &r.VersionAt, &r.ChangedAt, &r.Source, &r.SourceID, &r.Core, &names, &befores, &afters}, func() error {
		for i := range names {
			r.Part, r.Before, r.After = names[i], befores[i], afters[i]
			found = append(found, r)
		}
		return nil
	})
	return found, done, err
}
