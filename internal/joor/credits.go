package joor

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"

	"joorsync/internal/retryafter"
)

// Purpose says what credits are spent on, so that one use cannot starve another.
type Purpose string

// The purposes.
const (
	ForMonitor Purpose = "monitor"
	ForExport  Purpose = "export"
	ForResume  Purpose = "resume"
)

// SharedState holds what all processes share for one account: its API credits and its failed calls.
type SharedState interface {
	// Spend takes credits, or takes none and says how long to wait.
	Spend(ctx context.Context, purpose Purpose, credits int) (wait time.Duration, err error)
	// Hold stops all spending for a while, after a 429.
	Hold(ctx context.Context, wait time.Duration) error
	// Record stores a failed call.
	Record(ctx context.Context, failure *Error) error
}

type noSharedState struct{}

func (noSharedState) Spend(context.Context, Purpose, int) (time.Duration, error) { return 0, nil }
func (noSharedState) Hold(context.Context, time.Duration) error                  { return nil }
func (noSharedState) Record(context.Context, *Error) error                       { return nil }

// spend takes the credits for a call, waiting for them if it must.
func (c *Client) spend(ctx context.Context, call apiCall) error {
	_, credits := call.method()
	for {
		wait, err := c.shared.Spend(ctx, call.purpose, credits)
		switch {
		case err != nil || wait <= 0:
			return err
		case !call.canWait(ctx, wait):
			return &Error{Kind: Throttled, RetryAfter: wait, Cause: fmt.Sprintf(
				"no API credits for another %s (see JOORSYNC_CREDIT_BUDGET)", wait.Round(time.Second))}
		}
		if err := sleep(ctx, wait); err != nil {
			return err
		}
	}
}

// waitAfter429 records a 429, tells the other workers, and waits for the next
// window. If it may not wait, it returns the 429 as an error.
func (c *Client) waitAfter429(ctx context.Context, call apiCall, reply *http.Response, giveUp bool) error {
	body, _ := readBody(reply) // the status says enough if the body breaks off
	_ = reply.Body.Close()
	failure := refusedError(reply.StatusCode, body)
	failure.Kind, failure.RetryAfter = Throttled, resetsIn(reply.Header)
	reported := c.report(ctx, call.String(), failure)
	if err := c.shared.Hold(ctx, failure.RetryAfter); err != nil {
		return fmt.Errorf("%w (other workers were not told: %w)", reported, err)
	}
	if giveUp || !call.canWait(ctx, failure.RetryAfter) {
		return reported
	}
	return sleep(ctx, failure.RetryAfter)
}

// resetsIn returns how long to wait after a 429: a whole window if the reply does not say.
func resetsIn(header http.Header) time.Duration { return cmp.Or(retryAfter(header), CreditWindow) }

// retryAfter returns how long a reply asks us to wait, at most one credit window. The header may
// hold seconds or a date. The result is zero if the reply does not say.
func retryAfter(header http.Header) time.Duration {
	for _, name := range []string{resetHeader, "Retry-After"} {
		if seconds, ok := retryafter.Seconds(header, name, time.Now()); ok {
			return max(time.Duration(min(seconds, CreditWindow.Seconds())*float64(time.Second)), time.Second)
		}
	}
	return 0
}

// canWait reports whether a wait would leave enough time for the call itself. An export never
// waits here: it leaves that to Temporal, whose UI shows the wait.
func (c apiCall) canWait(ctx context.Context, wait time.Duration) bool {
	deadline, bounded := ctx.Deadline()
	return c.purpose != ForExport && (!bounded || time.Until(deadline) > wait+5*time.Second)
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
