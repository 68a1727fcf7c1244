// Package history records each change to a product, reads the changes back, and prunes
// the old ones. Migration 9 explains the tables.
package history

import (
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"joorsync/internal/catalog"
	"joorsync/internal/store"
)

// Revision is one change to a product's row in joor.products.
type Revision struct {
	parts    catalog.Parts // those that changed, or catalog.WholeProduct. None if only the version moved
	live     bool
	version  time.Time
	source   catalog.Source
	replaced catalog.Parts
	values   [catalog.NumParts][]byte // of the replaced parts; nil where joor.product_state still has it
}

// Between describes a change, and reports whether readers can see it. unsaved is
// the content that the product had before and that its row does not have yet.
func Between(before, after *catalog.Product, unsaved [catalog.NumParts][]byte, source catalog.Source) (r Revision, visible bool) {
	r = Revision{parts: after.Diff(before), live: after.Live(), version: after.Version, source: source, values: unsaved}
	if before.Live() {
		r.replaced = r.parts
	}
	if before.Live() != after.Live() {
		r.parts = catalog.Only(catalog.WholeProduct)
	}
	for part := range (r.replaced &^ before.Shown()).All() {
		r.values[part] = []byte(part.Empty())
	}
	return r, r.parts != 0 || (r.live && !after.Version.Equal(before.Version))
}

// Log gathers the revisions of one transaction.
type Log struct {
	revisions struct {
		accounts, ids, sources, sourceIDs, sections []string
		numbers                                     []int64
		parts                                       []int16
		live                                        []bool
		versions                                    []pgtype.Timestamptz
	}
	values struct {
		accounts, ids []string
		revisions     []int64
		parts         []int16
		json          [][]byte
	}
}

// Add adds a product's revision. Its number must be greater than any that the product has had.
func (l *Log) Add(k store.Key, number int64, r Revision) {
	inFeed := r.parts
	if r.parts.Has(catalog.WholeProduct) && r.live {
		inFeed = catalog.AllParts
	}
	all := &l.revisions
	all.accounts, all.ids, all.numbers = append(all.accounts, k.Account), append(all.ids, k.ID), append(all.numbers, number)
	all.parts, all.live, all.versions = append(all.parts, int16(r.parts)), append(all.live, r.live), append(all.versions, store.OrNull(r.version))
	all.sources, all.sourceIDs = append(all.sources, string(r.source.Kind)), append(all.sourceIDs, r.source.ID)
	all.sections = append(all.sections, strings.Join(inFeed.Sections(), ",")) // SQL has no ragged arrays

	for part := range r.replaced.All() {
		v := &l.values
		v.accounts, v.ids, v.revisions = append(v.accounts, k.Account), append(v.ids, k.ID), append(v.revisions, number)
		v.parts, v.json = append(v.parts, int16(part)), append(v.json, r.values[part])
	}
}

// QueueValues keeps the values that are being replaced. It must come before the products
// are written, since it copies from their rows: that way no old value leaves the server.
func (l *Log) QueueValues(batch *pgx.Batch) {
	if v := &l.values; len(v.ids) > 0 {
		// (SELECT $1) hides the arrays' length, or PostgreSQL would plan this again for each short one.
		batch.Queue(`
			INSERT INTO joor.past_values (account, product_id, revision, part, value)
			SELECT v.account, v.id, v.revision, v.part, coalesce(v.unsaved::jsonb, (
				SELECT CASE v.part WHEN 0 THEN core WHEN 1 THEN images WHEN 2 THEN colors WHEN 3 THEN prices ELSE collections END
				FROM joor.product_state WHERE account = v.account AND product_id = v.id))
			FROM unnest((SELECT $1::text[]), $2::text[], $3::bigint[], $4::smallint[], $5::text[]) AS v (account, id, revision, part, unsaved)`,
			v.accounts, v.ids, v.revisions, v.parts, v.json)
	}
}

// QueueRevisions writes the revisions and their rows of joor.changes. It must come last before the commit.
// Its lock makes transactions commit in the order of their seq, so a reader that has seen a row has seen
// all below it. The rows share one time, since readers saw them all appear at once.
func (l *Log) QueueRevisions(batch *pgx.Batch) {
	r := &l.revisions
	if len(r.ids) == 0 {
		return
	}
	batch.Queue(`SELECT set_config('lock_timeout', '0', true), pg_advisory_xact_lock(hashtext('joor.changes'))`)
	batch.Queue(`
		WITH moment AS (SELECT clock_timestamp()),
		log AS (
			SELECT * FROM unnest($1::text[], $2::text[], $3::bigint[], $4::smallint[], $5::boolean[], $6::timestamptz[], $7::text[], $8::text[], $9::text[])
			WITH ORDINALITY AS r (account, id, revision, parts, live, version_at, source, source_id, sections, n)),
		feed AS (
			INSERT INTO joor.changes (account, product_id, sections, deleted, changed_at)
			SELECT account, id, string_to_array(sections, ','), NOT live, (TABLE moment) FROM log WHERE parts <> 0 ORDER BY n
			RETURNING seq)
		INSERT INTO joor.revisions (account, product_id, revision, parts, live, version_at, source, source_id, changed_at, seq)
		SELECT account, id, revision, parts, live, version_at, source, source_id, (TABLE moment),
		       CASE WHEN parts <> 0 THEN (ARRAY(SELECT seq FROM feed ORDER BY seq))[count(*) FILTER (WHERE parts <> 0) OVER (ORDER BY n)] END
		FROM log`,
		r.accounts, r.ids, r.numbers, r.parts, r.live, r.versions, r.sources, r.sourceIDs, r.sections)
}
