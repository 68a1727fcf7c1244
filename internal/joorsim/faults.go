package joorsim

import (
	"context"
	"net/http"
	"sync"
)

// faults is what a test has asked the API to get wrong.
type faults struct {
	intercept  Interceptor
	brokenPage int
	stall      *stall
}

// stall is a page that StallExport holds back.
type stall struct {
	page        int
	markReached func()
	released    <-chan struct{}
}

// Interceptor may answer an API call in the simulator's place, and reports whether it did.
type Interceptor func(http.ResponseWriter, *http.Request) (answered bool)

// Intercept passes each call to f after the token and credit checks. Nil turns this off.
func (s *Sim) Intercept(f Interceptor) { s.locked(func() { s.faults.intercept = f }) }

// ExpireTokens makes every token handed out so far get a 401.
func (s *Sim) ExpireTokens() { s.locked(func() { clear(s.access.tokens) }) }

// BreakExport cuts the connection halfway through a page of the full export,
// each time that page is requested. BreakExport(0) turns this off.
//
// Here and in StallExport the first page is 1, whatever the way of paging. The
// one reply of NoPages and the file of ByJob are page 1.
func (s *Sim) BreakExport(page int) { s.locked(func() { s.faults.brokenPage = page }) }

// StallExport holds back a page of the full export until release is called.
// The channel closes when the first caller is held. The page's content is fixed
// by then, so a later edit is newer than the export.
func (s *Sim) StallExport(page int) (reached <-chan struct{}, release func()) {
	held, released := make(chan struct{}), make(chan struct{})
	s.locked(func() {
		s.faults.stall = &stall{page: page, markReached: sync.OnceFunc(func() { close(held) }), released: released}
	})
	return held, sync.OnceFunc(func() { close(released) })
}

// applyFaults blocks if StallExport names this page, and reports whether BreakExport names it.
func (s *Sim) applyFaults(request context.Context, q exportQuery, page int) (broken bool) {
	if q.ids != nil {
		return false
	}
	var f faults
	s.locked(func() { f = s.faults })
	if f.stall != nil && f.stall.page == page {
		f.stall.markReached()
		select {
		case <-f.stall.released:
		case <-s.ctx.Done():
		case <-request.Done():
		}
	}
	return f.brokenPage == page
}

// cutConnection sends what has been written and hangs up. It does not return.
func cutConnection(w http.ResponseWriter) {
	_ = http.NewResponseController(w).Flush()
	panic(http.ErrAbortHandler) // net/http's way to cut a connection
}
