package subscription

import "time"

// NoteResume records a resume that JOOR accepted. Safe to call twice: it
// counts again only if a check has seen a suspension in between.
func (s *Subscription) NoteResume(resyncAdvised bool, now time.Time) {
	if s.ResumedAt == nil || s.suspendedSinceResume() {
		s.Resumes++
	}
	s.ResumedAt, s.BlockedBy = &now, ""
	if resyncAdvised {
		s.ResyncWantedAt = &now
	}
}

// NoteBlocked records why a suspended subscription is not being resumed.
func (s *Subscription) NoteBlocked(reason string) {
	if s.State == Suspended {
		s.BlockedBy = reason
	}
}

func (s *Subscription) suspendedSinceResume() bool {
	return s.State == Suspended && isAfter(s.StateSince, s.ResumedAt)
}

// CountRelapses counts the suspensions in a row that came soon after a resume.
func (s *Subscription) CountRelapses() int {
	if s.suspendedSinceResume() {
		return s.Resumes
	}
	return max(s.Resumes-1, 0) // the last resume has held so far
}

const longestBackOff = 6 * time.Hour

// NextResume is the earliest time for the next resume, or zero if it need not wait.
// The wait is five monitor intervals, and doubles with each relapse. JOOR keeps a suspended
// subscription's changes, but loses those that it sends into a fault such as a wrong secret.
func (s *Subscription) NextResume(interval time.Duration) time.Time {
	relapses := s.CountRelapses()
	if relapses == 0 || s.ResumedAt == nil {
		return time.Time{}
	}
	wait := 5 * interval
	for n := 1; n < relapses && wait < longestBackOff; n++ {
		wait *= 2
	}
	return s.ResumedAt.Add(min(wait, longestBackOff))
}
