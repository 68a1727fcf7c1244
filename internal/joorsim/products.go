package joorsim

import (
	"net/http"
	"strings"
)

// listLimit is the most products that GET /products returns.
const listLimit = 4000

// serveProducts is JOOR's published GET /products, with a few of its fields.
func (s *Sim) serveProducts(w http.ResponseWriter, r *http.Request) {
	s.locked(func() { s.stats.Calls.Products++ })
	type listed struct {
		ID         string `json:"id"`
		Name       string `json:"name"`
		Identifier string `json:"product_identifier"`
	}
	var list []listed
	for _, e := range s.live(requestedIDs(r), listLimit) {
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
