package store

import (
	"strings"

	"github.com/jackc/pgx/v5"

	"joorsync/internal/catalog"
)

// feedRows gathers one transaction's rows for joor.changes.
type feedRows struct {
	keys     []key
	sections []string // each joined with commas, as SQL has no ragged arrays
	deleted  []bool
}

// add notes a product, if a reader can tell its two states apart.
func (f *feedRows) add(k key, before, after *catalog.Product) {
	changed := after.Diff(before)
	if changed == 0 {
		return
	}
	if !after.Live() {
		changed = 0
	}
	f.keys = append(f.keys, k)
	f.sections = append(f.sections, strings.Join(changed.Sections(), ","))
	f.deleted = append(f.deleted, !after.Live())
}

// queue must come last before the commit. The lock makes transactions commit
// in the order of their seq, so a reader that has seen a row has seen all below it.
func (f *feedRows) queue(batch *pgx.Batch) {
	if len(f.keys) == 0 {
		return
	}
	accounts, ids := columns(f.keys)
	batch.Queue(`SELECT set_config('lock_timeout', '0', true), pg_advisory_xact_lock(hashtext('joor.changes'))`)
	batch.Queue(`
		INSERT INTO joor.changes (account, product_id, sections, deleted)
		SELECT account, id, string_to_array(sections, ','), deleted
		FROM unnest($1::text[], $2::text[], $3::text[], $4::boolean[]) AS c (account, id, sections, deleted)`,
		accounts, ids, f.sections, f.deleted)
}
