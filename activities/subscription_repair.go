package activities

import (
	"context"
	"errors"
	"fmt"
	"time"

	"joorsync/internal/config"
	"joorsync/internal/joor"
	"joorsync/internal/reconcile"
	"joorsync/internal/store"
)

// RepairPlan says which reconciliation an account needs now, if any.
type RepairPlan struct {
	Reason     string   `json:"reason,omitempty"` // empty if it needs none
	Start      bool     `json:"start,omitempty"`
	ProductIDs []string `json:"product_ids,omitempty"` // without them, the whole catalog
	Waiting    string   `json:"waiting,omitempty"`     // why it is not started
}

// rewalkBatch is how many products in doubt one run takes.
const rewalkBatch = 1000

// PlanRepair works out from the database alone what is due, so a run that was
// lost or failed is simply planned again. It may run any number of times.
func (a *Subscriptions) PlanRepair(ctx context.Context, name string) (RepairPlan, error) {
	account, err := a.JOOR.Account(name)
	if err != nil {
		return RepairPlan{}, Classify(err)
	}
	p := planner{now: time.Now(), interval: a.Interval, lag: a.ExportLag}
	if p.known, err = a.Store.WatchSubscription(ctx, name); err != nil {
		return RepairPlan{}, Classify(err)
	}
	if restored, err := a.Store.RestoredAt(ctx); err != nil {
		return RepairPlan{}, Classify(err)
	} else if wanted := p.known.ResyncWantedAt; restored != nil && (wanted == nil || restored.After(*wanted)) {
		p.known.ResyncWantedAt = restored // a restore may have lost deliveries as well
	}
	if p.last, err = a.Store.LastRuns(ctx, name); err != nil {
		return RepairPlan{}, Classify(err)
	}
	if p.doubts, err = a.Store.ProductsInDoubt(ctx, name, p.last.Rewalk, rewalkBatch); err != nil {
		return RepairPlan{}, Classify(err)
	}
	plan, unusable := p.plan(), account.Require(config.Export)
	if off, ok := errors.AsType[*config.OffError](unusable); ok {
		if plan.Reason == "" {
			return RepairPlan{}, nil
		}
		return RepairPlan{Reason: plan.Reason, Waiting: off.Error()}, nil
	}
	return plan, Classify(unusable)
}

type planner struct {
	now      time.Time
	interval time.Duration
	lag      time.Duration
	known    store.Subscription
	last     store.LastRuns
	doubts   store.Doubts
}

func (p planner) plan() RepairPlan {
	plan := p.fullRun()
	if !plan.Start && p.doubts.Count > 0 {
		if rewalk := p.rewalk(); rewalk.Start || plan.Reason == "" {
			plan = rewalk
		}
	}
	if plan.Start && p.last.Running != nil {
		return RepairPlan{Reason: plan.Reason, Waiting: "another reconciliation is running: " + p.last.Running.WorkflowID}
	}
	return plan
}

// fullRun is due until a complete one has begun after the need arose.
func (p planner) fullRun() RepairPlan {
	const day = 24 * time.Hour
	var (
		plan  RepairPlan
		since time.Time
	)
	switch {
	case p.last.LeaveUncovered(p.known):
		plan.Reason, since = "deliveries may have been lost", *p.known.ResyncWantedAt
	case p.last.Complete == nil:
		plan.Reason, since = "the first backfill", p.known.WatchedSince
	case p.needsSecondLook():
		plan.Reason, since = "the export may have lagged when it was read for lost deliveries", p.known.ResyncWantedAt.Add(p.lag)
	case p.last.Full != nil && p.last.Full.Failure != "" && p.now.Sub(p.last.Complete.BeganAt) > day:
		plan.Reason, since = "the last run failed, and none has been complete for a day", p.last.Complete.BeganAt.Add(day)
	default:
		return plan
	}
	longest := time.Hour
	if p.last.Full != nil && p.last.Full.Failure == "" {
		longest = day // an export that is empty or capped tends to stay so
	}
	return p.backOff(plan, since, p.last.Full, longest)
}

// needsSecondLook is true once the export must show the last loss, if no complete run has begun since.
func (p planner) needsSecondLook() bool {
	if p.known.ResyncWantedAt == nil {
		return false
	}
	shown := p.known.ResyncWantedAt.Add(p.lag)
	return p.now.After(shown) && p.last.Complete.BeganAt.Before(shown)
}

func (p planner) rewalk() RepairPlan {
	plan := RepairPlan{Reason: fmt.Sprintf("products in doubt: %d", p.doubts.Count), ProductIDs: p.doubts.IDs}
	if p.fullIsCheaper() {
		plan.ProductIDs = nil
		return p.backOff(plan, p.doubts.Oldest, p.last.Full, time.Hour)
	}
	tried := p.last.Rewalk
	if tried != nil && tried.Ending == reconcile.Complete && p.doubts.Untried {
		tried = nil // the export works, so products that stay in doubt must not hold up the others
	}
	return p.backOff(plan, p.doubts.Oldest, tried, time.Hour)
}

// fullIsCheaper compares credits; each walk ends with an empty page. It also
// asks for a fiftieth of the catalog, since one credit can buy a huge page.
func (p planner) fullIsCheaper() bool {
	full := p.last.Complete
	walks := (p.doubts.Count + joor.MaxIDs - 1) / joor.MaxIDs
	return full != nil && 2*walks > full.Pages+1 && p.doubts.Count >= full.Read/50
}

// backOff starts the plan, unless a run has tried since the need arose and left
// it unmet. Then it waits as long again as the need was old, which doubles
// each time and needs no counter.
func (p planner) backOff(plan RepairPlan, since time.Time, tried *store.Run, longest time.Duration) RepairPlan {
	if tried != nil && !tried.BeganAt.Before(since) {
		next := tried.EndedAt.Add(min(max(tried.BeganAt.Sub(since), p.interval), longest))
		if p.now.Before(next) {
			return RepairPlan{Reason: plan.Reason, Waiting: fmt.Sprintf(
				"%s did not settle it; the next try is at %s", tried.WorkflowID, next.UTC().Format(time.RFC3339))}
		}
	}
	plan.Start = true
	return plan
}
