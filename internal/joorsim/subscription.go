package joorsim

import (
	"net/http"
	"slices"
	"time"
)

// replayPace is the wait between the deliveries of a replay, on the scaled clock.
const replayPace = 2 * time.Second

// listedSuccesses is the most successful attempts that /deliveries lists. Failures have no limit.
const listedSuccesses = 100

type subscription struct {
	urls     []string
	disorder Disorder
	attempts []Attempt
	failures int // failed attempts in a row
	backlog  []outgoing
}

// Suspend suspends the subscription: deliveries pile up until POST /resume.
// That replays them, or advises a full resync if they exceed Options.ReplayLimit.
func (s *Sim) Suspend() { s.locked(func() { s.stats.Suspended = true }) }

// backlogIfSuspended moves a delivery to the backlog during a suspension, and reports whether it did.
func (s *Sim) backlogIfSuspended(p outgoing) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stats.Suspended {
		s.sub.backlog = append(s.sub.backlog, p)
	}
	return s.stats.Suspended
}

func (s *Sim) record(a Attempt) {
	s.mu.Lock()
	defer s.mu.Unlock()
	a.At = time.Now()
	s.sub.attempts = append(s.sub.attempts, a)
	s.stats.Attempts++
	if a.Accepted() {
		s.sub.failures = 0
		return
	}
	s.stats.Failed++
	if a.Expired {
		s.stats.Expired++
	}
	s.sub.failures++
	if s.sub.failures == s.opts.SuspendAfter {
		s.stats.Suspended = true
	}
}

func (s *Sim) serveSubscription(w http.ResponseWriter, _ *http.Request) {
	var reply struct {
		Status string `json:"status"`
		Stats  struct {
			Expired int `json:"expired_24h"`
		} `json:"stats"`
	}
	s.locked(func() {
		s.stats.Calls.Subscription++
		reply.Status, reply.Stats.Expired = "active", s.stats.Expired // no simulator lives for a day
		if s.stats.Suspended {
			reply.Status = "suspended"
		}
	})
	writeData(w, reply)
}

type listedAttempt struct {
	DeliveryID  string    `json:"delivery_id"`
	Status      string    `json:"status"`
	HTTPStatus  int       `json:"http_status,omitzero"`
	AttemptedAt time.Time `json:"attempted_at"`
}

// serveDeliveries lists attempts, newest first.
func (s *Sim) serveDeliveries(w http.ResponseWriter, _ *http.Request) {
	s.locked(func() { s.stats.Calls.Deliveries++ })
	var list []listedAttempt
	successes := 0
	for _, a := range slices.Backward(s.Attempts()) {
		status := "failed"
		switch {
		case a.Expired:
			status = "expired"
		case a.Accepted():
			successes++
			if successes > listedSuccesses {
				continue
			}
			status = "delivered"
		}
		list = append(list, listedAttempt{a.ID, status, a.Status, a.At.UTC()})
	}
	writeData(w, list)
}

// serveResume makes the subscription active. Safe to call twice.
func (s *Sim) serveResume(w http.ResponseWriter, _ *http.Request) {
	reply := struct {
		Status     string `json:"status"`
		FullResync bool   `json:"full_resync_advised"`
	}{Status: "active"}
	s.locked(func() {
		backlog := s.sub.backlog
		s.stats.Calls.Resume++
		s.stats.Suspended, s.sub.failures, s.sub.backlog = false, 0, nil
		reply.FullResync = len(backlog) > s.opts.ReplayLimit
		if reply.FullResync {
			s.stats.Abandoned += len(backlog)
			return
		}
		s.stats.Pending += len(backlog)
		s.tasks.Go(func() { s.replay(backlog) })
	})
	writeData(w, reply)
}

func (s *Sim) replay(backlog []outgoing) {
	for _, p := range backlog {
		if !s.sleep(replayPace) {
			return
		}
		s.dispatch(p)
	}
}
