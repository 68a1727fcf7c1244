package feed

import (
	"strings"

	"github.com/jackc/pgx/v5"

	"joorsync/internal/catalog"
	"joorsync/internal/store"
)

// Rows gathers one transaction's rows for joor.changes.
type Rows struct {
	keys     []store.Key
	sections []string // each joined with commas, as SQL has no ragged arrays
	deleted  []bool
}

// Add adds a row for a product, if its change is visible to readers.
func (r *Rows) Add(k store.Key, before, after *catalog.Product) {
	changed := after.Diff(before)
	if changed == 0 {
		return
	}
	if !after.Live() {
		changed = 0
	}
	r.keys = append(r.keys, k)
	r.sections = append(r.sections, strings.Join(changed.Sections(), ","))
	r.deleted = append(r.deleted, !after.Live())
}

// Queue must come last before the commit. Its lock makes transactions commit in
// the order of their seq, so a reader that has seen a row has seen all below it.
func (r *Rows) Queue(batch *pgx.Batch) {
	if len(r.keys) == 0 {
		return
	}
	accounts, ids := store.Columns(r.keys)
	batch.Queue(`SELECT set_config('lock_timeout', '0', true), pg_advisory_xact_lock(hashtext('joor.changes'))`)
	batch.Queue(`
		INSERT INTO joor.changes (account, product_id, sections, deleted)
		SELECT account, id, string_to_array(sections, ','), deleted
		FROM unnest($1::text[], $2::text[], $3::text[], $4::boolean[]) AS c (account, id, sections, deleted)`,
		accounts, ids, r.sections, r.deleted)
}
