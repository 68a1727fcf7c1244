package ingress

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"joorsync/internal/logs"
)

// reason is the kind of a refusal, and a label of the rejections metric.
type reason string

const (
	noRoute        reason = "route"
	malformed      reason = "malformed"
	unknownAccount reason = "unknown_account"
	notConfigured  reason = "not_configured"
	badHeader      reason = "header"
	badSignature   reason = "signature"
	badClock       reason = "timestamp"
	tooLarge       reason = "too_large"
	incomplete     reason = "incomplete"
	overloaded     reason = "overloaded"
	notStored      reason = "storage"
	internal       reason = "internal"
)

var reasons = []reason{
	noRoute, malformed, unknownAccount, notConfigured, badHeader, badSignature,
	badClock, tooLarge, incomplete, overloaded, notStored, internal,
}

// refusal is why a request gets 503.
type refusal struct {
	reason reason
	cause  string // for the sender, who may be anyone
	detail error  // for the log alone: it may name our hosts and paths
}

func refuse(why reason, format string, args ...any) *refusal {
	return &refusal{reason: why, cause: fmt.Sprintf(format, args...)}
}

func (r *refusal) because(detail error) *refusal {
	r.detail = detail
	return r
}

// refusals answers, counts and logs refusals. Each reason has its own share of
// the log, so that a flood of one kind hides no other.
type refusals struct {
	linger  time.Duration
	metrics *metrics
	logs    map[reason]*logs.Throttled
}

func newRefusals(log *slog.Logger, m *metrics, linger time.Duration) *refusals {
	rs := &refusals{linger: linger, metrics: m, logs: map[reason]*logs.Throttled{}}
	for _, why := range reasons {
		rs.logs[why] = throttled(log.With("reason", string(why)))
	}
	return rs
}

func (rs *refusals) answer(w http.ResponseWriter, r *http.Request, refused *refusal) {
	rs.record(refused, "from", r.RemoteAddr, "request", fmt.Sprintf("%.20s %.100s", r.Method, r.URL.EscapedPath()))
	// Otherwise net/http waits for the rest of the body before it answers.
	w.Header().Set("Connection", "close")
	answerUnavailable(w, refused.cause)

	// To close on unread bytes resets the connection, and the sender or its proxy
	// may then never see the answer. So discard them for a moment.
	conn := http.NewResponseController(w)
	if conn.Flush() == nil && conn.SetReadDeadline(time.Now().Add(rs.linger)) == nil {
		_, _ = io.Copy(io.Discard, r.Body)
	}
}

func (rs *refusals) record(refused *refusal, attrs ...any) {
	rs.metrics.rejections.WithLabelValues(string(refused.reason)).Inc()
	attrs = append(attrs, "cause", refused.cause)
	if refused.detail != nil {
		attrs = append(attrs, "error", refused.detail)
	}
	rs.logs[refused.reason].Warn("request refused", attrs...)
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
