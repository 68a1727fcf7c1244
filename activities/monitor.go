package activities

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"joorsync/internal/config"
	"joorsync/internal/joor"
	"joorsync/internal/store/mirror"
	"joorsync/internal/store/subscriptions"
	"joorsync/internal/subscription"
)

// Subscriptions watches each account's webhook subscription, and resumes it.
type Subscriptions struct {
	JOOR      *JOOR
	Mirror    *mirror.Store
	Temporal  Temporal
	Log       *slog.Logger
	PublicURL string        // JOORSYNC_PUBLIC_URL
	Interval  time.Duration // JOORSYNC_MONITOR_INTERVAL, which scales the back-off
	ExportLag time.Duration // JOORSYNC_EXPORT_LAG
}

// Check is the result of reading a subscription from JOOR.
type Check struct {
	Off        string    `json:"off,omitempty"`    // why monitoring is off
	Status     string    `json:"status,omitempty"` // JOOR's word
	Suspended  bool      `json:"suspended"`
	Expired24h *int      `json:"expired_24h"`         // null if unknown
	Problem    string    `json:"problem,omitempty"`   // why the count is unknown
	Relapses   int       `json:"relapses,omitempty"`  // suspensions in a row that came soon after a resume
	WaitUntil  time.Time `json:"wait_until,omitzero"` // after a relapse: no resume before this
}

// CheckSubscription reads and stores the subscription's state. Safe to call twice.
func (a *Subscriptions) CheckSubscription(ctx context.Context, name string) (Check, error) {
	account, err := a.JOOR.Account(name)
	if err != nil {
		return Check{}, Classify(err)
	}
	if off, ok := errors.AsType[*config.OffError](account.Require(config.Monitoring)); ok {
		return Check{Off: off.Error()}, nil
	}
	check, err := a.check(ctx, name)
	return check, Classify(err)
}

func (a *Subscriptions) check(ctx context.Context, account string) (Check, error) {
	client, err := a.JOOR.Client(account)
	if err != nil {
		return Check{}, err
	}
	before, err := a.Mirror.Subscriptions.Watch(ctx, account)
	if err != nil {
		return Check{}, err
	}
	seen, err := client.Subscription(ctx)
	check := Check{Status: seen.Status, Suspended: seen.State == subscription.Suspended}
	switch {
	case err == nil:
		check.Expired24h = &seen.Expired24h
	case seen.State == "":
		return check, err
	default:
		check.Problem = err.Error()
	}

	after, err := a.Mirror.Subscriptions.Update(ctx, account, func(s *subscription.Subscription, now time.Time) {
		s.NoteCheck(subscription.Check{Status: seen.Status, State: seen.State, Expired24h: check.Expired24h, LastResume: before.ResumedAt}, now)
		if until := s.NextResume(a.Interval); check.Suspended && now.Before(until) {
			check.WaitUntil = until
			s.NoteBlocked("suspended again after a resume: backing off until " + until.Format(time.RFC3339))
		}
	})
	check.Relapses = after.CountRelapses()
	if err == nil && seen.State != subscription.Active && (after.State != before.State || check.Relapses > before.CountRelapses()) {
		a.Log.Error("the subscription is not active, so no webhooks come", "account", account, "status", seen.Status, "relapses", check.Relapses)
	}
	return check, err
}

// Attempts summarizes JOOR's list of failed attempts.
type Attempts struct {
	Failed       int         `json:"failed"`
	ByHTTPStatus map[int]int `json:"by_http_status,omitempty"` // 0: no answer
	Expired      int         `json:"expired"`                  // deliveries
	NewlyExpired int         `json:"newly_expired"`
	Latest       []Attempt   `json:"latest,omitempty"` // newest first
}

// Attempt is one of JOOR's failed tries at a delivery.
type Attempt struct {
	DeliveryID string `json:"delivery_id"`
	subscriptions.FailedAttempt
}

const (
	attemptsKept   = 20 // in the record of one delivery, which normally has four
	attemptsListed = 50 // in a workflow's result
)

// RecordFailedAttempts copies JOOR's record of failed attempts, and asks for a
// resync if a delivery is newly expired. Safe to call twice.
func (a *Subscriptions) RecordFailedAttempts(ctx context.Context, account string) (Attempts, error) {
	client, err := a.JOOR.Client(account)
	if err != nil {
		return Attempts{}, Classify(err)
	}
	failed, err := client.FailedAttempts(ctx)
	if err != nil {
		return Attempts{}, Classify(err)
	}
	deliveries, sum := summarize(failed)
	if sum.NewlyExpired, err = a.Mirror.Subscriptions.RecordFailedDeliveries(ctx, account, deliveries); sum.NewlyExpired > 0 {
		a.Log.Error("JOOR has given up on deliveries; only a reconciliation repairs them", "account", account, "expired", sum.NewlyExpired)
	}
	return sum, Classify(err)
}

// summarize groups attempts by delivery, and counts them. It also sorts its argument.
func summarize(attempts []joor.Attempt) ([]subscriptions.FailedDelivery, Attempts) {
	var deliveries []subscriptions.FailedDelivery
	sum := Attempts{Failed: len(attempts), ByHTTPStatus: map[int]int{}}
	index := map[string]int{}
	for _, attempt := range attempts {
		if _, seen := index[attempt.DeliveryID]; !seen {
			index[attempt.DeliveryID] = len(deliveries)
			deliveries = append(deliveries, subscriptions.FailedDelivery{DeliveryID: attempt.DeliveryID})
		}
		d := &deliveries[index[attempt.DeliveryID]]
		if len(d.Attempts) < attemptsKept {
			d.Attempts = append(d.Attempts, recordOf(attempt))
		}
		if attempt.Expired && !d.Expired {
			d.Expired = true
			sum.Expired++
		}
		sum.ByHTTPStatus[attempt.HTTPStatus]++
	}
	slices.SortStableFunc(attempts, func(a, b joor.Attempt) int { return b.At.Compare(a.At) }) // those without a time come last
	for _, attempt := range attempts[:min(len(attempts), attemptsListed)] {
		sum.Latest = append(sum.Latest, Attempt{attempt.DeliveryID, recordOf(attempt)})
	}
	return deliveries, sum
}

func recordOf(attempt joor.Attempt) subscriptions.FailedAttempt {
	return subscriptions.FailedAttempt{Status: attempt.Status, HTTPStatus: attempt.HTTPStatus, At: attempt.At}
}
