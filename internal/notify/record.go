package notify

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"joorsync/internal/catalog"
	"joorsync/internal/inspect"
	"joorsync/internal/inspect/problems"
)

const (
	// A problem is announced once it has lasted for settlePaces, so that a restart or
	// a suspension that joorsync repairs itself sends no notice.
	settlePaces = 2
	// It has ended once it has been absent for calmPaces. Each time that it returns
	// within a day of its end, that wait is multiplied by four, up to longestCalm.
	calmPaces   = 5
	longestCalm = 6 * time.Hour
	day         = 24 * time.Hour
)

// record holds, by problem name, what a recipient has been told and has yet to be told.
// Its methods do no I/O and read no clock.
type record map[string]*entry

type entry struct {
	Problem   problems.Problem `json:"problem"` // as last seen
	Since     time.Time        `json:"since"`
	FirstSeen time.Time        `json:"first_seen"` // zero once it has ended
	LastSeen  time.Time        `json:"last_seen"`  // by any process
	Open      bool             `json:"open"`       // announced, and its end not yet
	ToldAt    time.Time        `json:"told_at"`
	Endings   int              `json:"endings"` // announced ends, each within a day of the last
}

// update records the current problems, and returns the items for the next notice.
func (r record) update(found []problems.Problem, unread inspect.Errors, now time.Time, pace time.Duration) (items []item) {
	present := map[string]bool{}
	for _, p := range found {
		e := cmp.Or(r[p.Name()], &entry{})
		r[p.Name()], present[p.Name()] = e, true
		if news := e.present(p, now, pace); news != nothing {
			items = append(items, item{news, e})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r)) {
		e := r[name]
		switch {
		case present[name]:
		case e.FirstSeen.IsZero():
			if now.Sub(e.ToldAt) > day {
				delete(r, name)
			}
		case !e.Problem.CanHaveEnded(unread) || now.Sub(e.LastSeen) < e.calm(pace):
		case e.Open || e.settled(pace): // also if its beginning could not be sent
			items = append(items, item{ended, e})
		default:
			e.FirstSeen = time.Time{}
		}
	}
	return items[:min(len(items), maxItems)]
}

func (e *entry) present(p problems.Problem, now time.Time, pace time.Duration) news {
	if e.FirstSeen.IsZero() {
		e.FirstSeen, e.Since = now, now
	}
	if p.Since != nil && p.Since.Before(e.Since) {
		e.Since = *p.Since
	}
	e.Problem, e.LastSeen = p, catalog.Latest(e.LastSeen, now)
	switch {
	case !e.Open && e.settled(pace):
		return began
	case e.Open && now.Sub(e.ToldAt) >= day:
		return goesOn
	}
	return nothing
}

func (e *entry) settled(pace time.Duration) bool {
	return e.LastSeen.Sub(e.FirstSeen) >= settlePaces*pace
}

func (e *entry) calm(pace time.Duration) time.Duration {
	return min(calmPaces*pace<<(2*min(e.Endings, 8)), longestCalm)
}

// markTold notes that a notice with these items was sent.
func markTold(items []item, now time.Time) {
	for _, it := range items {
		it.ToldAt, it.Open = now, it.news != ended
		if !it.Open {
			it.FirstSeen = time.Time{}
			it.Endings++
		}
	}
}

// merge adds what a process recorded while it could not save. The entry with the later ToldAt wins.
func (r record) merge(own record) {
	for name, e := range own {
		shared := r[name]
		if shared == nil || e.ToldAt.After(shared.ToldAt) {
			r[name] = e
		}
		if shared != nil {
			r[name].LastSeen = catalog.Latest(e.LastSeen, shared.LastSeen)
		}
	}
}
