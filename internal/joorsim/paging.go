package joorsim

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	cursorPrefix  = "c_"
	linkParameter = "from" // where the URL of a next page carries its cursor
)

func cursor(skip int) string { return cursorPrefix + strconv.Itoa(skip) }

// rowsToSkip reads from a request how many rows come before its page. If the
// request names no valid page, it answers 400 and reports false.
func (s *Sim) rowsToSkip(w http.ResponseWriter, r *http.Request, paging Paging) (skip int, ok bool) {
	query := r.URL.Query()
	number := func(parameter, prefix string, least int) (int, bool) {
		digits, hasPrefix := strings.CutPrefix(query.Get(parameter), prefix)
		n, err := strconv.Atoi(digits)
		if hasPrefix && err == nil && n >= least && n <= noLimit {
			return n, true
		}
		problem := fmt.Sprintf("must be %d or more", least)
		if prefix != "" {
			problem = "is not a cursor of this export"
		}
		writeError(w, http.StatusBadRequest, parameter, problem)
		return 0, false
	}
	switch {
	case paging == ByPage:
		n, ok := number("page", "", 1)
		return (n - 1) * s.opts.PageSize, ok
	case paging == ByPageFromZero:
		n, ok := number("page", "", 0)
		return n * s.opts.PageSize, ok
	case paging == ByOffset && query.Get("skip") != "":
		return number("skip", "", 0)
	case paging == ByCursor && query.Get("after") != "":
		return number("after", cursorPrefix, 0)
	case (paging == ByLinkHeader || paging == ByNextURL) && query.Get(linkParameter) != "":
		return number(linkParameter, cursorPrefix, 0)
	default:
		return 0, true
	}
}

// nextURL is the URL of the page after p. It keeps the request's account and filter.
func (s *Sim) nextURL(r *http.Request, p page) string {
	query := r.URL.Query()
	query.Del("page")
	query.Set(linkParameter, cursor(p.next))
	return s.URL + exportPath + "?" + query.Encode()
}

// pagingMembers returns the members that a style adds to the envelope, each after a comma.
func (s *Sim) pagingMembers(r *http.Request, style ExportStyle, p page) string {
	nullOnLastPage := func(text string) []byte {
		if !p.hasMore {
			return []byte("null")
		}
		return encode(text)
	}
	var members string
	switch style.Paging {
	case ByNextURL:
		members = fmt.Sprintf(`,"next":%s`, nullOnLastPage(s.nextURL(r, p)))
	case ByCursor:
		members = fmt.Sprintf(`,"has_more":%t,"meta":{"next_token":%s}`, p.hasMore, nullOnLastPage(cursor(p.next)))
	}
	if style.Total {
		members += fmt.Sprintf(`,"total":%d`, p.total)
	}
	return members
}

// writeEnding answers a request for a page after the last. It does not handle EmptyPage.
func writeEnding(w http.ResponseWriter, end Ending) {
	switch end {
	case NotFound:
		writeError(w, http.StatusNotFound, "page", "is past the end")
	case NoContent:
		w.WriteHeader(http.StatusNoContent)
	case NullList:
		writeJSON(w, http.StatusOK, jsontext.Value(`{"data":null}`))
	}
}
