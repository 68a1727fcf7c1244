package destination

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	"joorsync/internal/redact"
	"joorsync/internal/retryafter"
)

const longestRetryAfter = 24 * time.Hour

// Outcome is what a reply means.
type Outcome int

// The outcomes. The zero value is none of them, so it can never pass for Taken.
const (
	Taken  Outcome = iota + 1 // the receiver has the changes, but for those in Refused
	Wait                      // it can take nothing now, whatever the product
	Gone                      // it wants no more requests
	Failed                    // it did not take this request, perhaps because of a product in it
)

func (o Outcome) String() string {
	return map[Outcome]string{Taken: "taken", Wait: "wait", Gone: "gone", Failed: "failed"}[o]
}

// Verdict is what to believe of a reply. Its texts have no secrets.
type Verdict struct {
	Outcome    Outcome
	RetryAfter time.Duration  // with Wait: how long the receiver asked for, or 0
	Refused    map[int]string // with Taken: why a change was not taken, by its index
	Reason     string         // one short line for a person
}

// Judge decides what a reply to one request means for the changes that it was made from.
func (d *Definition) Judge(ctx context.Context, changes []Change, request Request, reply Reply, now time.Time) Verdict {
	verdict := Verdict{Outcome: Failed, Reason: reply.statusLine()}
	switch status := reply.Status; {
	case status == 0:
		verdict = Verdict{Outcome: Wait, Reason: cmp.Or(reply.line(reply.Failure), "no answer")}
	case saysWait(status):
		verdict.Outcome = Wait
	case request.Method == http.MethodDelete && (status == http.StatusNotFound || status == http.StatusGone):
		verdict.Outcome = Taken
	case status == http.StatusGone:
		verdict.Outcome = Gone
	case status/100 == 3:
		if location, _, _ := strings.Cut(reply.Header.Get("Location"), "?"); location != "" {
			verdict.Reason += " to " + reply.line(redact.URL(location))
		}
		verdict.Reason += ": redirects are not followed"
	case d.errors != nil:
		verdict = d.judgeByErrors(ctx, changes, request, reply)
	case status/100 == 2:
		verdict.Outcome = Taken
	}
	if verdict.Outcome == Wait && verdict.RetryAfter == 0 {
		seconds, _ := retryafter.Seconds(reply.Header, "Retry-After", now)
		verdict.RetryAfter = waitOf(seconds)
	}
	return verdict
}

// saysWait reports whether a status is about the receiver or the login, and not about the request.
func saysWait(status int) bool {
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusProxyAuthRequired, http.StatusRequestTimeout,
		http.StatusTooEarly, http.StatusTooManyRequests,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	}
	return false
}

func waitOf(seconds float64) time.Duration {
	if seconds > 0 { // which NaN is not
		return time.Duration(min(seconds, longestRetryAfter.Seconds()) * float64(time.Second))
	}
	return 0
}
