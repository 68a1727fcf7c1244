package joorsim

import (
	"bufio"
	"net/http"
	"strconv"
	"strings"
)

// unpagedLimit is where a reply without pages stops.
const unpagedLimit = 4000

// serveExport writes one page of live products, rendering each as it goes.
// Pages are offsets, so a delete between two of them makes the export skip a product.
func (s *Sim) serveExport(w http.ResponseWriter, r *http.Request) {
	page, err := strconv.Atoi(r.URL.Query().Get("page"))
	if err != nil || page < 1 || page > everything {
		writeError(w, http.StatusBadRequest, "page", "must be 1 or more")
		return
	}
	ids := requestedIDs(r)
	skip, limit := (page-1)*s.opts.PageSize, s.opts.PageSize
	if s.opts.Unpaged {
		skip, limit = 0, unpagedLimit
	}
	entries := s.live(ids, skip, limit)

	var broken bool
	var stall *stall
	s.locked(func() {
		if ids != nil {
			s.stats.Calls.Rewalk++
			return
		}
		s.stats.Calls.Export++
		broken, stall = s.faults.brokenPage == page, s.faults.stall
	})
	if stall != nil && stall.page == page {
		stall.hold(s.ctx, r.Context())
	}

	out := bufio.NewWriterSize(w, 64<<10)
	contentType, opening, between, closing := "application/json", `{"data":[`, ",", `],"errors":[]}`
	if s.opts.JSONLines {
		contentType, opening, between, closing = "application/x-ndjson", "", "\n", "\n"
	}
	w.Header().Set("Content-Type", contentType)
	if broken {
		entries, closing = entries[:len(entries)/2], ""
	}
	// A failed write means that the caller has gone, and bufio then skips the rest.
	_, _ = out.WriteString(opening)
	for i, e := range entries {
		if i > 0 {
			_, _ = out.WriteString(between)
		}
		_, _ = out.Write(encode(s.render(e.index, e.state)))
	}
	_, _ = out.WriteString(closing)
	_ = out.Flush()
	if broken {
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler) // net/http's way to cut a connection
	}
}

// serveProducts is JOOR's published GET /products, with a few of its fields.
func (s *Sim) serveProducts(w http.ResponseWriter, r *http.Request) {
	s.locked(func() { s.stats.Calls.Products++ })
	type listed struct {
		ID         string `json:"id"`
		Name       string `json:"name"`
		Identifier string `json:"product_identifier"`
	}
	var list []listed
	for _, e := range s.live(requestedIDs(r), 0, unpagedLimit) {
		p := s.render(e.index, e.state)
		list = append(list, listed{p.ID, p.Name, p.Identifier})
	}
	writeData(w, list)
}

// requestedIDs returns nil if the request asks for every product.
func requestedIDs(r *http.Request) []string {
	if !r.URL.Query().Has("product_ids") {
		return nil
	}
	return strings.Split(r.URL.Query().Get("product_ids"), ",")
}
