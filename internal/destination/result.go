package destination

import (
	"net/http"
	"slices"
	"time"
)

// ResultKind says what became of a turn.
type ResultKind int

// The kinds.
const (
	NotSent       ResultKind = iota // the round ended first
	NothingToSend                   // the destination has no use for the change
	Acknowledged
	Held        // no answer, a refused login, or the receiver asked for a wait
	Ended       // 410: the receiver wants nothing more
	Refused     // the filter, the mapping or errors puts the blame on this product
	FailedAlone // any other failure of a request that had only this product
	FailedWithOthers
)

// Result is what became of a turn.
type Result struct {
	Kind         ResultKind
	Began, Ended time.Time
	Status       int // 0 if there was no answer
	RetryAfter   time.Duration
	Reason       string
	Answer       string
	PartlySent   bool // an earlier request for the same change was taken
}

// mayBeTaken reports whether the receiver may have changed its copy, although the turn failed.
func (r Result) mayBeTaken() bool {
	switch {
	case r.PartlySent:
		return true
	case r.Kind == NotSent, r.Kind == Refused:
		return false
	}
	return r.Status/100 != 4
}

// blamesContent reports whether the failure is one that usually lies in what was sent.
func (r Result) blamesContent() bool {
	return r.Kind == Refused || slices.Contains(
		[]int{http.StatusBadRequest, http.StatusConflict, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity}, r.Status)
}

func (r Result) notFound() bool { return r.Status == http.StatusNotFound }
