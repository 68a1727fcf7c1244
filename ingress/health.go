package ingress

import (
	"context"
	"net/http"
	"sync"
	"time"
)

const (
	pingTime = 2 * time.Second
	// Anyone can ask for /readyz, so its result is cached to protect the back ends.
	readinessCacheTime = 250 * time.Millisecond
)

func (*handler) healthz(w http.ResponseWriter, _ *http.Request) { answerOK(w) }

// readyz says whether a delivery could be stored and, with ?account=NAME,
// whether that account's requests could be verified.
func (h *handler) readyz(w http.ResponseWriter, r *http.Request) {
	if query := r.URL.Query(); query.Has("account") {
		a, refused := h.lookupAccount(query.Get("account"))
		if refused != nil {
			answerUnavailable(w, refused.Cause)
			return
		}
		if a.schemeErr != nil {
			answerUnavailable(w, a.schemeErr.Error())
			return
		}
	}
	if !h.readiness.canStore() {
		answerUnavailable(w, "neither Temporal nor the inbox answers: run joorsync doctor")
		return
	}
	answerOK(w)
}

type readiness struct {
	starter Starter
	inbox   Inbox

	mu      sync.Mutex
	ready   bool
	expires time.Time
}

func (r *readiness) canStore() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Now().After(r.expires) {
		r.ready = anyAnswers(r.starter.Ping, r.inbox.Ping)
		r.expires = time.Now().Add(readinessCacheTime)
	}
	return r.ready
}

// anyAnswers returns at the first success. It lets the other pings finish,
// because cancelling a query closes its database connection.
func anyAnswers(pings ...func(context.Context) error) bool {
	results := make(chan error, len(pings))
	for _, ping := range pings {
		go func() {
			ctx, cancel := context.WithTimeout(context.Background(), pingTime)
			defer cancel()
			results <- ping(ctx)
		}()
	}
	timeout := time.After(pingTime)
	for range pings {
		select {
		case err := <-results:
			if err == nil {
				return true
			}
		case <-timeout:
			return false
		}
	}
	return false
}
