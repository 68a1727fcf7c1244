package destination

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"joorsync/internal/catalog"
)

// Round is some products that were taken from the queue together.
type Round struct {
	Turns        []*Turn
	Began, Ended time.Time
	LastRequest  time.Time // when it began; zero if there was none
	Halved       int       // the size of the smallest batch that failed; 0 if none did
	Drained      bool      // nothing else was due
}

// Settled is what to store about a product after its turn.
type Settled struct {
	*Turn
	Record    Record
	DealtWith bool      // its target needs no further turn
	RetryAt   time.Time // otherwise its new place in the queue; zero to keep its place
}

// Settle judges a round. A product is set aside only if there is evidence that the destination
// itself works. Without that, the destination waits, and nothing is blamed on a product.
func (p Pace) Settle(d *Definition, round Round) (Pace, []Settled) {
	s := settling{Pace: p, before: p, round: round}
	s.noteSuccess()
	s.doubtDeletes()
	s.countFailures()
	settled := make([]Settled, len(round.Turns))
	for i, t := range round.Turns {
		settled[i] = s.settle(t)
	}
	s.setWait(d)
	s.setBatchLimit(d)
	return s.Pace, settled
}

type settling struct {
	Pace
	before      Pace
	round       Round
	wentThrough bool
	failed      []Result // those that are not blamed on their product
}

func (s *settling) noteSuccess() {
	for _, t := range s.round.Turns {
		// A reply that refuses a product by name shows that the destination works. One that finds nothing does not.
		if r := t.Result; (r.Kind == Acknowledged && !r.notFound()) || (r.Kind == Refused && r.Status/100 == 2) {
			s.wentThrough, s.Failures = true, 0
			s.TakenAt = catalog.Latest(s.TakenAt, r.Ended)
		}
	}
}

// doubtDeletes takes back the success of a delete that got 404, while other requests get that too and nothing
// goes through. Then it is the receiver that is not found, and it may well still hold the product.
func (s *settling) doubtDeletes() {
	othersNotFound := (s.Failing() && strings.HasPrefix(s.Answer, "404")) ||
		slices.ContainsFunc(s.round.Turns, func(t *Turn) bool {
			return t.Result.Kind != Acknowledged && t.Result.notFound() && !s.AtFault(t.Record)
		})
	for _, t := range s.round.Turns {
		if r := &t.Result; r.Kind == Acknowledged && r.notFound() && othersNotFound && !s.wentThrough {
			r.Kind, r.Reason = FailedAlone, "404 Not Found"
		}
	}
}

func (s *settling) countFailures() {
	for _, t := range s.round.Turns {
		if t.Result.Kind == FailedAlone && !t.Suspect() && t.Result.Began.After(s.TakenAt) {
			s.Failures++
		}
	}
}

func (s *settling) settle(t *Turn) Settled {
	result, now := t.Result, s.round.Ended
	if result.Kind == Acknowledged || result.Kind == NothingToSend {
		return Settled{Turn: t, Record: t.dealtWith(), DealtWith: true}
	}
	out := Settled{Turn: t, Record: t.Record}
	if result.mayBeTaken() {
		out.Record = t.Unanswered()
	}
	if result.Kind == Refused || (result.Kind == FailedAlone && s.before.AtFault(t.Record)) {
		return s.setAside(out)
	}
	if result.Kind == NotSent {
		return out
	}

	s.failed = append(s.failed, result)
	if t.SetAsideAt.IsZero() { // or else it keeps the reason for that
		out.Record.Reason = result.Reason
	}
	switch {
	case result.Kind == FailedAlone:
		out.Record.FailedAt, out.RetryAt = cmp.Or(t.FailedAt, s.evidenceFrom(t)), now
	case result.Kind == Held && s.wentThrough && (result.Status == 0 || result.Status >= 500):
		out.RetryAt = now.Add(backOff(now.Sub(t.Since))) // this very product may be what makes the receiver hang
	}
	return out
}

// evidenceFrom is the time after which a success speaks against a product that has failed alone. A
// success before the failure counts only while few have failed, since the receiver may have broken in between.
func (s *settling) evidenceFrom(t *Turn) time.Time {
	switch {
	case s.Failures > fewFailures:
		return t.Result.Began
	case t.Result.blamesContent():
		return time.Unix(0, 0)
	}
	return s.round.Began
}

func (s *settling) setAside(out Settled) Settled {
	const patience = 5 * time.Second
	r, now := &out.Record, s.round.Ended
	if r.SetAsideAt.IsZero() || r.FailedAt.IsZero() {
		r.FailedAt = now
	}
	r.SetAsideAt = cmp.Or(r.SetAsideAt, now)
	r.Reason, r.Answer = out.Result.Reason, out.Result.Answer
	switch {
	case out.Target.Number >= out.Latest:
		out.RetryAt = now.Add(nowAndThen(now.Sub(r.SetAsideAt)))
	// With every_change a later change waits behind this one, and may mend what is wrong. So this
	// one is merged into it, but not for a failure that may pass.
	case out.Result.blamesContent() || (now.Sub(r.FailedAt) >= patience && !s.before.Failing()):
		r.Next, r.SetAsideAt, r.FailedAt, out.RetryAt = out.Target.Number+1, now, time.Time{}, now
	default:
		out.RetryAt = now.Add(leastWait)
	}
	return out
}

func (s *settling) setWait(d *Definition) {
	now := s.round.Ended
	if !s.round.LastRequest.IsZero() {
		s.NotBefore = s.round.LastRequest.Add(d.Interval)
	}
	switch {
	case s.wentThrough || (len(s.failed) == 0 && s.round.Drained):
		s.FailingSince, s.Reason, s.Answer = time.Time{}, "", ""
	case slices.ContainsFunc(s.failed, func(r Result) bool { return r.Kind != FailedWithOthers }):
		s.FailingSince = cmp.Or(s.FailingSince, s.round.Began)
	}
	wait := backOff(now.Sub(cmp.Or(s.FailingSince, now)))
	s.NextTry = time.Time{}
	for _, r := range s.failed {
		switch {
		case r.Kind == Held:
			s.NotBefore = catalog.Latest(s.NotBefore, r.Ended.Add(cmp.Or(r.RetryAfter, wait)))
		case r.Kind == FailedAlone && !s.wentThrough:
			s.NotBefore, s.NextTry = catalog.Latest(s.NotBefore, now.Add(leastWait)), now.Add(wait)
		case s.wentThrough:
			continue
		}
		s.Reason, s.Answer = r.Reason, r.Answer
	}
	s.NextTry = catalog.Latest(s.NextTry, s.NotBefore)
}

// setBatchLimit halves a batch that failed, and doubles it again after each success.
func (s *settling) setBatchLimit(d *Definition) {
	switch {
	case s.round.Halved > 0:
		s.BatchLimit = (s.round.Halved + 1) / 2
	case !s.wentThrough:
	case s.before.Failures > 0 || s.BatchLimit*2 >= d.Batch:
		s.BatchLimit = 0
	default:
		s.BatchLimit *= 2
	}
}
