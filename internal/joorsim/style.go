package joorsim

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// ExportStyle is how the simulated export behaves. JOOR does not publish how
// its own does, so every style is our assumption. The zero value is a fresh,
// whole export in pages from 1, with rows shaped like the webhooks.
type ExportStyle struct {
	Paging Paging
	End    Ending // for ByPage, ByPageFromZero and ByOffset

	Total         bool // the envelope has "total"
	IgnoresFilter bool // product_ids has no effect

	// StopAfter makes the unfiltered export end silently after so many
	// products. "total" still counts them all. 0 means no limit.
	StopAfter int

	// Lag makes the export show the catalog as it was that long ago, in real
	// time. GET /products stays live.
	Lag time.Duration

	// Omit lists fields that no row has, as dotted paths that pass through
	// lists: "description", "colors.skus.barcode".
	Omit []string

	// Extra adds fields that no webhook has: "export_status" to every row, and
	// "cdn" to every image.
	Extra bool
}

// Paging is how a client gets from one page of the export to the next.
type Paging int

// The ways of paging. All but the first two ignore the "page" parameter.
const (
	ByPage         Paging = iota // page=1, page=2, ...
	ByPageFromZero               // page=0, page=1, ...
	ByLinkHeader                 // a Link header with rel="next"
	ByNextURL                    // a URL in the envelope's "next"
	ByCursor                     // the envelope's meta.next_token, sent back as "after"
	ByOffset                     // "skip" is the number of rows to pass over
	NoPages                      // everything in one reply
	ByJob                        // a job to poll, and then a file to download
)

var pagingNames = [...]string{"ByPage", "ByPageFromZero", "ByLinkHeader", "ByNextURL", "ByCursor", "ByOffset", "NoPages", "ByJob"}

func (p Paging) String() string { return pagingNames[p] }

// countsPages reports whether the client works out the next page by itself,
// and so finds the end only by asking for one page too many.
func (p Paging) countsPages() bool { return p == ByPage || p == ByPageFromZero || p == ByOffset }

// Ending is the reply to a page after the last. The first page is always an
// ordinary one, even if it has no rows.
type Ending int

// The endings.
const (
	EmptyPage Ending = iota // a page without rows
	NotFound                // 404
	NoContent               // 204
	NullList                // {"data":null}
)

var endingNames = [...]string{"EmptyPage", "NotFound", "NoContent", "NullList"}

func (e Ending) String() string { return endingNames[e] }

// String names the paging and whatever else differs from the zero value.
func (style ExportStyle) String() string {
	words := []string{style.Paging.String()}
	add := func(applies bool, word string) {
		if applies {
			words = append(words, word)
		}
	}
	add(style.End != EmptyPage && style.Paging.countsPages(), "End="+style.End.String())
	add(style.Total, "Total")
	add(style.IgnoresFilter, "IgnoresFilter")
	add(style.StopAfter > 0, fmt.Sprint("StopAfter=", style.StopAfter))
	add(style.Lag > 0, "Lag="+style.Lag.String())
	add(len(style.Omit) > 0, "Omit="+strings.Join(style.Omit, ","))
	add(style.Extra, "Extra")
	return strings.Join(words, " ")
}

// RandomExportStyle returns a style chosen by the seed. Eight seeds in a row cover every way of
// paging. About half of the styles have Lag set to lag, and none sets StopAfter.
func RandomExportStyle(seed uint64, lag time.Duration) ExportStyle {
	rng := rand.New(rand.NewPCG(seed, 1<<62))
	oneIn := func(n int) bool { return rng.IntN(n) == 0 }
	style := ExportStyle{
		Paging:        Paging(seed % uint64(len(pagingNames))),
		End:           Ending(rng.IntN(len(endingNames))),
		Total:         oneIn(2),
		IgnoresFilter: oneIn(4),
		Extra:         oneIn(2),
	}
	if oneIn(2) {
		style.Lag = lag
	}
	if oneIn(2) {
		fields := []string{"description", "prices.retail_value", "colors.skus.barcode", "collections"}
		for _, i := range rng.Perm(len(fields))[:1+rng.IntN(2)] {
			style.Omit = append(style.Omit, fields[i])
		}
	}
	return style
}

// styleChange is a style and when it took effect.
type styleChange struct {
	at    time.Time
	style ExportStyle
}

// SetExport changes the export from the next request on. A job keeps the style that it began with.
func (s *Sim) SetExport(style ExportStyle) {
	style.Omit = slices.Clone(style.Omit)
	s.locked(func() { s.styles = append(s.styles, styleChange{time.Now(), style}) })
}

// styleAt returns the style that the export had at a moment.
func (s *Sim) styleAt(at time.Time) ExportStyle {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, change := range slices.Backward(s.styles) {
		if !change.at.After(at) {
			return change.style
		}
	}
	return s.opts.Export
}
