package joor

import (
	"cmp"
	"fmt"
)

// Paging is how the next page of an export is requested.
type Paging string

// JOOR_EXPORT_PAGING may name one of the first four. If it is unset, the client follows the link
// in a reply, or counts pages if there is none.
const (
	ByPage   Paging = "page"
	ByOffset Paging = "offset"
	ByCursor Paging = "cursor"
	NoPages  Paging = "none"

	byLink     Paging = "link"
	byJob      Paging = "job"
	byDownload Paging = "download"
)

// Place is the position in an export between two requests. The zero value is the start. Every
// field but Next is stored in a workflow's history.
type Place struct {
	Paging   Paging `json:"way,omitempty"`
	Requests int    `json:"requests"` // made so far, not counting page 0
	Pages    int    `json:"pages"`    // pages that had rows
	Rows     int    `json:"rows"`

	// Next is the link or cursor for the next request. It may be as sensitive as a password.
	Next string `json:"-"`

	FromZero   bool   `json:"from_zero,omitempty"` // page 0 had rows of its own
	Total      int    `json:"total,omitempty"`     // the lowest total on any page, as products come and go during a read
	Promise    string `json:"promise,omitempty"`   // the member or header in which the last page promised more rows
	EmptyPages int    `json:"empties,omitempty"`   // empty pages in a row

	// Seen has three hashes for recognising a repeated page: of the export's first ID, of the last
	// page's first ID, and of all IDs on the last page. Hashing the page's bytes would not work,
	// because products change between requests.
	Seen [3]uint32 `json:"seen,omitzero"`

	Ended        bool   `json:"ended,omitempty"`
	UnmetPromise string `json:"unmet,omitempty"` // a message, if the export ended although it promised more rows
}

// NeedsNext reports whether the next request cannot be made without Next.
func (p Place) NeedsNext() bool {
	return !p.Ended && (p.Paging == ByCursor || p.Paging == byLink || p.Paging == byJob || p.Paging == byDownload)
}

// IsDownload reports whether the rows come as one file.
func (p Place) IsDownload() bool { return p.Paging == byDownload }

// DescribeNext describes the next request for people, such as "page 3".
func (p Place) DescribeNext() string {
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
	repeat                  bool   // the page repeats an earlier one
	pastEnd                 bool   // a 404, a 204 or a null list
	envelope                envelope
	pagingInfo

	nextURL     string // pagingInfo.link, if it may be followed
	jobURL      string // instead of rows: the URL to poll until the export is ready
	downloadURL string // instead of rows: the URL of the finished export
}

// maxEmptyPages is how many empty pages in a row may promise more.
const maxEmptyPages = 10

// advance returns the place after a page. setting is JOOR_EXPORT_PAGING.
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

// nextByNumber continues by page number or offset, or ends the export.
func (p Place) nextByNumber(page pageSummary) Place {
	if p.Pages > 1 && !page.hasMore { // counting works, so an unused cursor does not mean missed rows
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
		p.UnmetPromise = fmt.Sprintf("its reply promises more rows in %s, and they did not come", promise)
	}
	return p
}
