package reconcile

import "cmp"

// Reading sums up what came in some pages, or in a file.
type Reading struct {
	Pages int `json:"pages"`
	Rows  int `json:"rows"` // including rows of products that were not asked for

	Bad           int      `json:"bad,omitempty"`
	FirstFault    string   `json:"first_fault,omitempty"`
	WithoutID     int      `json:"nameless,omitempty"`      // bad rows without an ID
	RowsWithoutID []BadRow `json:"nameless_rows,omitempty"` // the first MaxBadRows of those

	Total        int    `json:"total,omitempty"` // as the export states it
	UnmetPromise string `json:"unmet,omitempty"` // how the export promised more rows that did not come
}

// Count adds one row.
func (r *Reading) Count(row *Row) {
	r.Rows++
	if row.Fault == "" {
		return
	}
	r.Bad++
	r.FirstFault = cmp.Or(r.FirstFault, row.Fault)
	if row.ProductID == "" {
		r.WithoutID++
		r.RowsWithoutID = appendUpTo(r.RowsWithoutID, MaxBadRows, row.Bad())
	}
}

// Add adds the counts of later pages.
func (r *Reading) Add(more Reading) {
	r.Pages += more.Pages
	r.Rows += more.Rows
	r.Bad += more.Bad
	r.WithoutID += more.WithoutID
	r.RowsWithoutID = appendUpTo(r.RowsWithoutID, MaxBadRows, more.RowsWithoutID...)
	r.FirstFault = cmp.Or(r.FirstFault, more.FirstFault)
	r.Total = cmp.Or(more.Total, r.Total)
	r.UnmetPromise = cmp.Or(more.UnmetPromise, r.UnmetPromise)
}

// MostlyBad detects an export in a format that we cannot read, which must not count as a backfill.
func (r *Reading) MostlyBad() bool { return 2*r.Bad > r.Rows }
