package subscription

import (
	"fmt"
	"time"

	"joorsync/internal/reconcile"
)

// RepairPlan says which reconciliation an account needs now, if any.
type RepairPlan struct {
	Reason     string   `json:"reason,omitempty"` // empty if it needs none
	Start      bool     `json:"start,omitempty"`
	ProductIDs []string `json:"product_ids,omitempty"` // without them, the whole catalog
	Waiting    string   `json:"waiting,omitempty"`     // why it is not started
}

// Situation is all that a RepairPlan depends on.
type Situation struct {
	Now           time.Time
	Interval      time.Duration // of the monitor
	Lag           time.Duration // of the export
	IDsPerRequest int           // how many products the export can be asked for at once
	Subscription  Subscription
	RestoredAt    *time.Time // the mirror's last restore, which may have lost deliveries too
	Last          reconcile.LastRuns
	Doubts        reconcile.Doubts
}

// NeedsResync reports whether deliveries may have been lost since the last complete run began.
func (s *Subscription) NeedsResync(last reconcile.LastRuns) bool {
	return s.ResyncWantedAt != nil && (last.Complete == nil || last.Complete.BeganAt.Before(*s.ResyncWantedAt))
}

// Plan prefers a full run to a re-walk, and starts neither while another is running.
func (s Situation) Plan() RepairPlan {
	if isAfter(s.RestoredAt, s.Subscription.ResyncWantedAt) {
		s.Subscription.ResyncWantedAt = s.RestoredAt
	}
	plan := s.fullRun()
	if !plan.Start && s.Doubts.Count > 0 {
		if rewalk := s.rewalk(); rewalk.Start || plan.Reason == "" {
			plan = rewalk
		}
	}
	if plan.Start && s.Last.Running != nil {
		return RepairPlan{Reason: plan.Reason, Waiting: "another reconciliation is running: " + s.Last.Running.WorkflowID}
	}
	return plan
}

// fullRun plans a full run, until a complete one has begun after the reason for it arose.
func (s Situation) fullRun() RepairPlan {
	const day = 24 * time.Hour
	var (
		plan  RepairPlan
		since time.Time
		lost  = s.Subscription.ResyncWantedAt
		last  = s.Last
	)
	switch {
	case s.Subscription.NeedsResync(last):
		plan.Reason, since = "deliveries may have been lost", *lost
	case last.Complete == nil:
		plan.Reason, since = "the first backfill", s.Subscription.WatchedSince
	case lost != nil && s.Now.After(lost.Add(s.Lag)) && last.Complete.BeganAt.Before(lost.Add(s.Lag)):
		plan.Reason, since = "the export may have lagged when it was read for lost deliveries", lost.Add(s.Lag)
	case last.Full != nil && last.Full.Failure != "" && s.Now.Sub(last.Complete.BeganAt) > day:
		plan.Reason, since = "the last run failed, and none has been complete for a day", last.Complete.BeganAt.Add(day)
	default:
		return plan
	}
	longest := time.Hour
	if last.Full != nil && last.Full.Failure == "" {
		longest = day // an export that is empty or cut short tends to stay so
	}
	return s.backOff(plan, since, last.Full, longest)
}

func (s Situation) rewalk() RepairPlan {
	plan := RepairPlan{Reason: fmt.Sprintf("products in doubt: %d", s.Doubts.Count)}
	if s.fullIsCheaper() {
		return s.backOff(plan, s.Doubts.Oldest, s.Last.Full, time.Hour)
	}
	plan.ProductIDs = s.Doubts.IDs
	tried := s.Last.Rewalk
	if tried != nil && tried.Ending == reconcile.Complete && s.Doubts.Untried {
		tried = nil // the export works, so products that stay in doubt must not hold up the others
	}
	return s.backOff(plan, s.Doubts.Oldest, tried, time.Hour)
}

// fullIsCheaper compares the API credits of both ways. Each request by ID costs a page
// with rows and an empty one. One page can be huge, so at least a fiftieth of the catalog must be in doubt.
func (s Situation) fullIsCheaper() bool {
	full := s.Last.Complete
	requests := (s.Doubts.Count + s.IDsPerRequest - 1) / s.IDsPerRequest
	return full != nil && 2*requests > full.Pages+1 && s.Doubts.Count >= full.Read/50
}

// backOff starts the plan that has been due since a time. If a run has tried
// since then, it first waits for as long as the plan had been due when that
// run began. This doubles the wait each time, without a counter.
func (s Situation) backOff(plan RepairPlan, since time.Time, tried *reconcile.Run, longest time.Duration) RepairPlan {
	if tried != nil && !tried.BeganAt.Before(since) {
		next := tried.EndedAt.Add(min(max(tried.BeganAt.Sub(since), s.Interval), longest))
		if s.Now.Before(next) {
			return RepairPlan{Reason: plan.Reason, Waiting: fmt.Sprintf(
				"%s did not settle it; the next try is at %s", tried.WorkflowID, next.UTC().Format(time.RFC3339))}
		}
	}
	plan.Start = true
	return plan
}
