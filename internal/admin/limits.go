package admin

import (
	"fmt"
	"net"
	"net/http"
	"sync/atomic"
	"time"
)

// The limits, which openapi.yaml states too.
const (
	defaultLimit = 100
	maxLimit     = 1000
	maxPageBytes = 4 << 20
	maxWait      = 60 * time.Second
	queryTimeout = 10 * time.Second
	writeTimeout = 60 * time.Second

	// A reply stays in memory until the client has read it, so each path has a limit on
	// concurrent requests. Clients that stall on one path do not block the others.
	maxPageReaders    = 8
	maxProductReaders = 16
	maxFeedReaders    = 256

	// maxWaitForTurn lets a burst of quick requests queue instead of being refused.
	maxWaitForTurn = time.Second

	maxConnections  = 1000
	sendBufferBytes = 128 << 10
)

// LimitConnections returns a ConnState hook for the API's server. It closes a
// connection past the limit at once, since the ingress needs file descriptors too.
func LimitConnections() func(net.Conn, http.ConnState) {
	var open atomic.Int64
	return func(conn net.Conn, state http.ConnState) {
		tcp, isTCP := conn.(*net.TCPConn)
		switch {
		case state == http.StateClosed:
			open.Add(-1)
		case state == http.StateNew && open.Add(1) > maxConnections:
			_ = conn.Close()
		case state == http.StateNew && isTCP:
			_ = tcp.SetWriteBuffer(sendBufferBytes) // or the kernel would hold a whole page for each reader who stalls
		}
	}
}

// atMost limits the concurrent requests to next, and answers 503 to one that waits too long.
func (a *api) atMost(readers int, next http.Handler) http.Handler {
	turns := make(chan struct{}, readers)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case turns <- struct{}{}:
			defer func() { <-turns }()
			next.ServeHTTP(w, r)
		case <-time.After(maxWaitForTurn):
			w.Header().Set("Retry-After", "1")
			a.fail(w, r, &apiError{http.StatusServiceUnavailable, "busy",
				fmt.Sprintf("%s serves %d requests at once, and has that many: try again, with fewer at a time", r.Pattern, readers)})
		}
	})
}
