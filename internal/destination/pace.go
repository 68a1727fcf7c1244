package destination

import (
	"cmp"
	"time"
)

// Pace says when a destination is tried next, and what has gone wrong with it.
type Pace struct {
	NotBefore time.Time // by its rate, or because it is held
	NextTry   time.Time // not earlier than NotBefore. A new change moves it there, since that one may go through

	TakenAt      time.Time // when anything last went through
	FailingSince time.Time // zero unless requests have failed and nothing has gone through since
	Failures     int       // the products that have failed alone since TakenAt
	BatchLimit   int       // lower than the definition's batch while one is being halved; otherwise 0
	Reason       string    // of the last failure
	Answer       string
}

// Failing reports whether nothing goes through.
func (p Pace) Failing() bool { return !p.FailingSince.IsZero() }

// BatchSize is how many changes may go in one request now.
func (p Pace) BatchSize(d *Definition) int { return min(cmp.Or(p.BatchLimit, d.Batch), d.Batch) }

// Unusable holds a destination to which no request can be made, such as for want of a secret.
func (p Pace) Unusable(now time.Time, reason string) Pace {
	p.FailingSince, p.Reason, p.Answer = cmp.Or(p.FailingSince, now), reason, ""
	p.NotBefore = now.Add(backOff(now.Sub(p.FailingSince)))
	p.NextTry = p.NotBefore
	return p
}

const (
	// fewFailures is how many products can fail in a row and still be thought at fault themselves.
	fewFailures = 3
	leastWait   = time.Second
)

// backOff is the wait after failing for some time. It is a share of that time, so a short outage ends quickly.
func backOff(failingFor time.Duration) time.Duration {
	return min(max(failingFor/5, leastWait), 3*time.Minute)
}

// nowAndThen is backOff for a product that is set aside.
func nowAndThen(asideFor time.Duration) time.Duration {
	return min(max(asideFor/2, 10*time.Second), 6*time.Hour)
}

// Suspect reports whether a product goes in a request of its own, so that it fails no others.
func (r Record) Suspect() bool { return !r.FailedAt.IsZero() || !r.SetAsideAt.IsZero() }

// AtFault reports whether a product's next failure is its own: it failed before, and others have gone through since.
func (p Pace) AtFault(r Record) bool {
	return !r.SetAsideAt.IsZero() || (!r.FailedAt.IsZero() && p.TakenAt.After(r.FailedAt))
}
