package joor

import (
	"cmp"
	"fmt"
)

// Way is how the next piece of an export is asked for.
type Way string

// The ways. JOOR_EXPORT_PAGING may name one of the first four. Unset, a reply's
// link is followed if it has one, and otherwise pages are counted.
const (
	ByPage   Way = "page"
	ByOffset Way = "offset"
	ByCursor Way = "cursor"
	NoPages  Way = "none"

	byLink     Way = "link"
	byJob      Way = "job"
	byDownload Way = "download"
)

// Place is where a reading of the export stands between two requests. The zero
// value is the start. It goes into a workflow's history, all but Next.
type Place struct {
	Way      Way `json:"way,omitempty"`
	Requests int `json:"requests"` // so far, page 0 aside
	Pages    int `json:"pages"`    // that had rows
	Rows     int `json:"rows"`

	// Next is the link or cursor to go on with. It may be as good as a password.
	Next string `json:"-"`

	FromZero bool   `json:"from_zero,omitempty"` // page 0 had rows of its own
	Total    int    `json:"total,omitempty"`     // the least that a page stated: products come and go meanwhile
	Promise  string `json:"promise,omitempty"`   // where the last page said that there are more
	Empties  int    `json:"empties,omitempty"`   // empty pages in a row

	// Hashes by which a page is known if it comes again: of the export's first ID,
	// the last page's first ID, and all of that page's IDs. Bytes would not do, as
	// products change between requests.
	Seen [3]uint32 `json:"seen,omitzero"`

	Ended bool   `json:"ended,omitempty"`
	Unmet string `json:"unmet,omitempty"` // a promise of more that the ending did not keep
}

// NeedsNext reports whether the next request cannot be made without Next.
func (p Place) NeedsNext() bool {
	return !p.Ended && (p.Way == ByCursor || p.Way == byLink || p.Way == byJob || p.Way == byDownload)
}

// IsDownload reports whether the rows come as one file.
func (p Place) IsDownload() bool { return p.Way == byDownload }

// NextInWords names what the next request asks for.
func (p Place) NextInWords() string {
	switch p.Way {
	case byJob:
		return "the state of the export's job"
	case byDownload:
		return "the export's download"
	}
	return fmt.Sprint("page ", p.Requests+1)
}

// page is one reply, without its rows.
type page struct {
	rows       int
	first, all uint32 // see Place.Seen
	repeat     bool   // it is an earlier page again
	gone       bool   // a 404, a 204 or a null list
	envelope   envelope
	more

	follow   string // more.link, if it may be followed
	job      string // in place of rows: where to ask until the export is ready
	download string // or where to get it
}

// maxEmpties is how many empty pages in a row may promise more.
const maxEmpties = 10

// after moves past a page. setting is JOOR_EXPORT_PAGING.
func (p Place) after(got page, setting Way) Place {
	p.Requests++
	if p.Way = cmp.Or(p.Way, setting, ByPage); got.job != "" {
		p.Way, p.Next = byJob, got.job
		return p
	} else if got.download != "" {
		p.Way, p.Next = byDownload, got.download
		return p
	}

	switch {
	case got.repeat || got.gone:
		return p.end(p.Promise)
	case got.rows > 0:
		p = p.count(got)
	case got.no:
		return p.end("")
	default:
		p.Empties++
	}

	if p.Way == ByPage && setting == "" && got.follow != "" {
		p.Way = byLink
	}
	switch p.Way {
	case byLink:
		return p.goOn(got, got.follow)
	case ByCursor:
		return p.goOn(got, got.cursor)
	case ByPage, ByOffset:
		return p.countOn(got)
	default:
		return p.end(got.promise)
	}
}

func (p Place) count(got page) Place {
	if p.Pages == 0 {
		p.Seen[0] = got.first
	}
	p.Seen[1], p.Seen[2] = got.first, got.all
	p.Pages, p.Rows, p.Empties, p.Promise = p.Pages+1, p.Rows+got.rows, 0, got.promise
	if got.total > 0 {
		p.Total = min(got.total, cmp.Or(p.Total, got.total))
	}
	return p
}

// goOn follows a link or a cursor.
func (p Place) goOn(got page, next string) Place {
	switch {
	case next == "":
		return p.end(got.promise)
	case got.rows == 0 && (next == p.Next || p.Empties == maxEmpties): // some APIs never stop giving one
		if !got.yes {
			got.promise = ""
		}
		return p.end(got.promise)
	}
	p.Next = next
	return p
}

// countOn goes on by page number or offset.
func (p Place) countOn(got page) Place {
	if p.Pages > 1 && !got.yes { // counting works, so a cursor is only another way to the same rows
		p.Promise = ""
	}
	switch {
	case got.no:
		return p.end("")
	case got.rows > 0, got.yes && p.Way == ByPage && p.Empties < maxEmpties:
		return p
	case got.yes:
		return p.end(got.promise)
	}
	return p.end(p.Promise)
}

func (p Place) end(promise string) Place {
	p.Ended, p.Next, p.Promise = true, "", ""
	if promise != "" {
		p.Unmet = fmt.Sprintf("its reply promises more rows in %s, and they did not come", promise)
	}
	return p
}
