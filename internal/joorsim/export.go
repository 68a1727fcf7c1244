package joorsim

import (
	"bufio"
	"io"
	"net/http"
	"time"
)

// exportQuery is what a request asks of the export, and the style that answers it.
type exportQuery struct {
	style ExportStyle
	ids   []string  // nil if it asks for every product
	asOf  time.Time // the moment that the export shows; zero is now
}

// serveExport answers with one page, or starts a job.
func (s *Sim) serveExport(w http.ResponseWriter, r *http.Request) {
	now := time.Now()
	q := exportQuery{style: s.styleAt(now), ids: requestedIDs(r)}
	skip, ok := s.rowsToSkip(w, r, q.style.Paging)
	if !ok {
		return
	}
	s.locked(func() {
		if q.ids == nil {
			s.stats.Calls.Export++
		} else {
			s.stats.Calls.Rewalk++
		}
	})
	// A job's file is written later, and must show the catalog as it was at this request.
	if q.style.Lag > 0 || q.style.Paging == ByJob {
		q.asOf = now.Add(-q.style.Lag)
	}
	if q.style.Paging == ByJob {
		s.startJob(w, q)
		return
	}
	s.servePage(w, r, q, skip)
}

func (s *Sim) servePage(w http.ResponseWriter, r *http.Request, q exportQuery, skip int) {
	p := s.readPage(q, skip)
	broken := s.applyFaults(r.Context(), q, 1+skip/s.opts.PageSize)
	pastTheEnd := q.style.Paging.countsPages() && skip > 0 && len(p.entries) == 0
	if pastTheEnd && q.style.End != EmptyPage && !broken {
		writeEnding(w, q.style.End)
		return
	}

	if q.style.Paging == ByLinkHeader && p.hasMore {
		w.Header().Set("Link", "<"+s.nextURL(r, p)+`>; rel="next"`)
	}
	frame := jsonLines
	// A next URL or a cursor has no place in JSON Lines, so those two keep the envelope.
	if !s.opts.JSONLines || q.style.Paging == ByNextURL || q.style.Paging == ByCursor {
		frame = framing{"application/json", `{"data":[`, ",", `],"errors":[]` + s.pagingMembers(r, q.style, p) + "}"}
	}
	w.Header().Set("Content-Type", frame.contentType)
	s.writeRows(w, frame, q.style, p.entries, broken)
	if broken {
		cutConnection(w)
	}
}

// page is one page of the export.
type page struct {
	entries []entry
	hasMore bool // another page follows
	next    int  // the rows before that page
	total   int  // the rows of all pages, ignoring StopAfter; counted only if style.Total is set
}

// readPage returns the page that begins after skip rows. Every kind of paging is implemented as an
// offset, so a delete between two requests makes the export skip a product.
func (s *Sim) readPage(q exportQuery, skip int) page {
	ids, size := q.ids, s.opts.PageSize
	if q.style.IgnoresFilter {
		ids = nil
	}
	if q.style.Paging == NoPages || q.style.Paging == ByJob {
		size = noLimit - 1
	}
	limit := size + 1 // one row more shows whether another page follows
	if q.style.StopAfter > 0 && ids == nil {
		limit = min(limit, max(0, q.style.StopAfter-skip))
	}
	p := page{entries: s.liveAt(q.asOf, ids, skip, limit)}
	if len(p.entries) > size {
		p.entries, p.hasMore, p.next = p.entries[:size], true, skip+size
	}
	if q.style.Total {
		p.total = len(s.liveAt(q.asOf, ids, 0, noLimit))
	}
	return p
}

// framing is the text around the rows of a reply.
type framing struct{ contentType, opening, between, closing string }

var jsonLines = framing{"application/x-ndjson", "", "\n", "\n"}

// writeRows renders each product as it goes. If broken, it stops halfway.
func (s *Sim) writeRows(w io.Writer, frame framing, style ExportStyle, entries []entry, broken bool) {
	if broken {
		entries, frame.closing = entries[:len(entries)/2], ""
	}
	out := bufio.NewWriterSize(w, 64<<10)
	// A write fails only if the client has disconnected, and bufio then skips the rest.
	_, _ = out.WriteString(frame.opening)
	for i, e := range entries {
		if i > 0 {
			_, _ = out.WriteString(frame.between)
		}
		_, _ = out.Write(style.row(s.render(e.index, e.state)))
	}
	_, _ = out.WriteString(frame.closing)
	_ = out.Flush()
}
