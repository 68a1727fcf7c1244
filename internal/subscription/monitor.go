// Package subscription holds the rules for an account's webhook subscription: when
// a suspension is a relapse, how long to wait before the next resume, and which
// reconciliation is due. It does no I/O and never reads a clock.
package subscription

import (
	"cmp"
	"time"
)

// State is a subscription's status in our words. It is empty before the first check.
type State string

// The states. Only a suspended subscription is ever resumed.
const (
	Active    State = "active"
	Suspended State = "suspended"
	Other     State = "other"
)

// Subscription is what the monitor knows of an account. A nil field is unknown, or has not happened.
type Subscription struct {
	Account        string     `json:"account"`
	WatchedSince   time.Time  `json:"watched_since"`
	Status         string     `json:"status"` // JOOR's word
	State          State      `json:"state"`
	StateSince     *time.Time `json:"state_since"`
	Expired24h     *int       `json:"expired_24h"`
	CheckedAt      *time.Time `json:"checked_at"`       // the last check that read both status and count
	ResyncWantedAt *time.Time `json:"resync_wanted_at"` // the last sign that deliveries were lost
	ResumedAt      *time.Time `json:"resumed_at"`
	Resumes        int        `json:"-"`          // since the subscription last stayed active for calmPeriod
	BlockedBy      string     `json:"blocked_by"` // why a suspended subscription is not resumed yet
}

// Check is the result of reading a subscription from JOOR.
type Check struct {
	Status     string
	State      State
	Expired24h *int       // nil if it could not be read
	LastResume *time.Time // ResumedAt, as it was before JOOR was asked
}

// calmPeriod is how long a subscription must stay active for its next suspension not
// to be a relapse. It is several times the 36 minutes after which JOOR gives up on a delivery.
const calmPeriod = 2 * time.Hour

// NoteCheck records a check. It ignores the check if ResumedAt changed while JOOR
// was being asked, since an outdated "suspended" would look like a relapse.
func (s *Subscription) NoteCheck(check Check, now time.Time) {
	if isAfter(s.ResumedAt, check.LastResume) || isAfter(check.LastResume, s.ResumedAt) {
		return
	}
	// A rising count means lost deliveries, even if JOOR lists none. A resume by
	// someone else also asks for a resync, since JOOR may have advised one.
	moreExpired := check.Expired24h != nil && *check.Expired24h > *cmp.Or(s.Expired24h, new(0))
	resumedBySomeoneElse := check.State == Active && s.State != Active && isAfter(s.StateSince, s.ResumedAt)
	if moreExpired || resumedBySomeoneElse {
		s.ResyncWantedAt = &now
	}
	if s.State == Active && isAfter(new(now.Add(-calmPeriod)), s.StateSince) {
		s.Resumes = 0
	}
	suspendedAgain := s.State == Suspended && isAfter(s.ResumedAt, s.StateSince) // no check saw it active in between
	if check.State != s.State || suspendedAgain {
		s.StateSince = &now
	}
	s.Status, s.State = check.Status, check.State
	if check.Expired24h != nil {
		s.Expired24h, s.CheckedAt = check.Expired24h, &now
	}
	if s.State != Suspended {
		s.BlockedBy = ""
	}
}

// isAfter compares two times, where nil is earlier than any.
func isAfter(a, b *time.Time) bool { return a != nil && (b == nil || a.After(*b)) }
