package joor

import (
	"cmp"
	"fmt"
)

// Paging is how the next piece of an export is asked for.
type Paging string

// The ways. JOOR_EXPORT_PAGING may name one of the first four. Unset, a reply's
// link is followed if it has one, and otherwise pages are counted.
const (
	ByPage   Paging = "page"
	ByOffset Paging = "offset"
	ByCursor Paging = "cursor"
	NoPages  Paging = "none"

	byLink     Paging = "link"
	byJob      Paging = "job"
	byDownload Paging = "download"
)

// Place is where a reading of the export stands between two requests. The zero
// value is the start. It goes into a workflow's history, all but Next.
type Place struct {
	Paging   Paging `json:"way,omitempty"`
	Requests int    `json:"requests"` // so far, page 0 aside
	Pages    int    `json:"pages"`    // that had rows
	Rows     int    `json:"rows"`

	// Next is the link or cursor to go on with. It may be as good as a password.
	Next string `json:"-"`

	FromZero   bool   `json:"from_zero,omitempty"` // page 0 had rows of its own
	Total      int    `json:"total,omitempty"`     // the least that a page stated: products come and go meanwhile
	Promise    string `json:"promise,omitempty"`   // where the last page said that there are more
	EmptyPages int    `json:"empties,omitempty"`   // empty pages in a row

	// Hashes by which a page is known if it comes again: of the export's first ID,
	// the last page's first ID, and all of that page's IDs. Bytes would not do, as
	// products change between requests.
	Seen [3]uint32 `json:"seen,omitzero"`

	Ended bool   `json:"ended,omitempty"`
	Unmet string `json:"unmet,omitempty"` // a promise of more that the ending did not keep
}

// NeedsNext reports whether the next request cannot be made without Next.
func (p Place) NeedsNext() bool {
	return !p.Ended && (p.Paging == ByCursor || p.Paging == byLink || p.Paging == byJob || p.Paging == byDownload)
}

// IsDownload reports whether the rows come as one file.
func (p Place) IsDownload() bool { return p.Paging == byDownload }

// NextInWords names what the next request asks for.
func (p Place) NextInWords() string {
	switch p.Paging {
	case byJob:
		return "the state of the export's job"
	case byDownload:
		return "the export's download"
	}
	return fmt.Sprint("page ", p.Requests+1)
}

// pageSummary is one reply, without its rows.
type pageSummary struct {
	rows                    int
	firstIDHash, allIDsHash uint32 // see Place.Seen
	repeat                  bool   // it is an earlier page again
	pastEnd                 bool   // a 404, a 204 or a null list
	envelope                envelope
	pagingInfo

	nextURL     string // more.link, if it may be followed
	jobURL      string // in place of rows: where to ask until the export is ready
	downloadURL string // or where to get it
}

// maxEmptyPages is how many empty pages in a row may promise more.
const maxEmptyPages = 10

// advance moves past a page. setting is JOOR_EXPORT_PAGING.
func (p Place) advance(page pageSummary, setting Paging) Place {
	p.Requests++
	p.Paging = cmp.Or(p.Paging, setting, ByPage)
	switch {
	case page.jobURL != "":
		p.Paging, p.Next = byJob, page.jobURL
		return p
	case page.downloadURL != "":
		p.Paging, p.Next = byDownload, page.downloadURL
		return p
	case page.repeat || page.pastEnd:
		return p.end(p.Promise)
	case page.rows > 0:
		p = p.addPage(page)
	case page.isLast:
		return p.end("")
	default:
		p.EmptyPages++
	}

	if p.Paging == ByPage && setting == "" && page.nextURL != "" {
		p.Paging = byLink
	}
	switch p.Paging {
	case byLink:
		return p.followNext(page, page.nextURL)
	case ByCursor:
		return p.followNext(page, page.cursor)
	case ByPage, ByOffset:
		return p.nextByNumber(page)
	default:
		return p.end(page.promise)
	}
}

func (p Place) addPage(page pageSummary) Place {
	if p.Pages == 0 {
		p.Seen[0] = page.firstIDHash
	}
	p.Seen[1], p.Seen[2] = page.firstIDHash, page.allIDsHash
	p.Pages, p.Rows, p.EmptyPages, p.Promise = p.Pages+1, p.Rows+page.rows, 0, page.promise
	if page.total > 0 {
		p.Total = min(page.total, cmp.Or(p.Total, page.total))
	}
	return p
}

// followNext follows a link or a cursor.
func (p Place) followNext(page pageSummary, next string) Place {
	// Some APIs go on giving a link or cursor after their last row.
	stuck := page.rows == 0 && (next == p.Next || p.EmptyPages == maxEmptyPages)
	switch {
	case next == "", stuck && page.hasMore:
		return p.end(page.promise)
	case stuck:
		return p.end("")
	}
	p.Next = next
	return p
}

// nextByNumber goes on by page number or offset.
func (p Place) nextByNumber(page pageSummary) Place {
	if p.Pages > 1 && !page.hasMore { // counting works, so a cursor is only another way to the same rows
		p.Promise = ""
	}
	switch {
	case page.isLast:
		return p.end("")
	case page.rows > 0, page.hasMore && p.Paging == ByPage && p.EmptyPages < maxEmptyPages:
		return p
	case page.hasMore:
		return p.end(page.promise)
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
