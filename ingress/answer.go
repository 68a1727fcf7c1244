package ingress

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"joorsync/ingress/receive"
	"joorsync/internal/logs"
)

// The reasons for a refusal, besides those of package receive.
const (
	noRoute        receive.Reason = "route"
	unknownAccount receive.Reason = "unknown_account"
	notConfigured  receive.Reason = "not_configured"
	badHeader      receive.Reason = "header"
	badSignature   receive.Reason = "signature"
	badTimestamp   receive.Reason = "timestamp"
	notStored      receive.Reason = "storage"
)

var reasons = []receive.Reason{
	noRoute, unknownAccount, notConfigured, badHeader, badSignature, badTimestamp, notStored,
	receive.Malformed, receive.TooLarge, receive.Incomplete, receive.Overloaded, receive.Internal,
}

// newRefusalLogs throttles each reason separately, so that a flood of one kind hides no other.
func newRefusalLogs(log *slog.Logger) map[receive.Reason]*logs.Throttled {
	byReason := map[receive.Reason]*logs.Throttled{}
	for _, reason := range reasons {
		byReason[reason] = throttled(log.With("reason", string(reason)))
	}
	return byReason
}

// answerRefused answers 503 and closes the connection.
func (h *handler) answerRefused(w http.ResponseWriter, r *http.Request, refused *receive.Refusal) {
	h.recordRefusal(refused, "from", r.RemoteAddr, "request", fmt.Sprintf("%.20s %.100s", r.Method, r.URL.EscapedPath()))
	// Without this header, net/http waits for the rest of the body before it answers.
	w.Header().Set("Connection", "close")
	answerUnavailable(w, refused.Cause)
	h.server.DiscardBody(w, r)
}

// recordRefusal counts and logs a refusal.
func (h *handler) recordRefusal(refused *receive.Refusal, attrs ...any) {
	h.metrics.rejections.WithLabelValues(string(refused.Reason)).Inc()
	attrs = append(attrs, "cause", refused.Cause)
	if refused.Err != nil {
		attrs = append(attrs, "error", refused.Err)
	}
	h.refusalLogs[refused.Reason].Warn("request refused", attrs...)
}

func answerUnavailable(w http.ResponseWriter, cause string) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("Content-Length", strconv.Itoa(len(cause)+1)) // so that a flushed answer is complete
	w.WriteHeader(http.StatusServiceUnavailable)
	_, _ = fmt.Fprintln(w, cause)
}

func answerOK(w http.ResponseWriter) { _, _ = io.WriteString(w, "ok\n") }

// throttled lets ten warnings through at once, and then one a second.
func throttled(log *slog.Logger) *logs.Throttled { return logs.Throttle(log, 10, time.Second) }
