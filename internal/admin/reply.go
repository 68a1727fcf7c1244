package admin

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"joorsync/internal/browse"
	"joorsync/internal/store/feed"

	"github.com/go-json-experiment/json"
)

// apiError is an error that the client is told about.
type apiError struct {
	status  int
	Code    string `json:"error"`
	Message string `json:"message"`
}

func (p *apiError) Error() string { return p.Message }

func badRequest(format string, args ...any) *apiError {
	return &apiError{http.StatusBadRequest, "bad_request", fmt.Sprintf(format, args...)}
}

func (a *api) fail(w http.ResponseWriter, r *http.Request, err error) {
	const startOver = ": take a new snapshot from /products and follow its cursor"
	p, told := errors.AsType[*apiError](err)
	tooEarly, _ := errors.AsType[*browse.TooEarlyError](err)
	switch {
	case told:
	case tooEarly != nil:
		p = &apiError{http.StatusBadRequest, "before_history", tooEarly.Error()}
	case errors.Is(err, feed.ErrCursorExpired):
		p = &apiError{http.StatusGone, "cursor_expired", err.Error() + startOver}
	case errors.Is(err, feed.ErrCursorUnknown):
		p = &apiError{http.StatusGone, "cursor_unknown", err.Error() + startOver}
	default:
		if r.Context().Err() == nil {
			a.Log.Warn("a read of the mirror failed", "route", r.Pattern, "cause", err)
		}
		w.Header().Set("Retry-After", "1")
		p = &apiError{http.StatusServiceUnavailable, "unavailable", "the mirror cannot be read just now; try again, or see joorsync's log for the cause"}
	}
	reply(w, p.status, p)
}

func reply(w http.ResponseWriter, status int, body any) {
	// A client that stops reading must not pin a page in memory.
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(writeTimeout))
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	if err := json.MarshalWrite(w, body); err != nil {
		panic(http.ErrAbortHandler) // so that the client sees that the reply is incomplete
	}
	_, _ = w.Write([]byte("\n"))
}
