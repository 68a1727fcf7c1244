package activities

import (
	"context"
	"errors"
	"time"

	"joorsync/internal/config"
	"joorsync/internal/joor"
	"joorsync/internal/store/runs"
	"joorsync/internal/subscription"
)

// rewalkBatch is how many products in doubt one run takes.
const rewalkBatch = 1000

// PlanRepair says which reconciliation is due. It depends only on the database,
// so a run that was lost or failed is simply planned again. Safe to call twice.
func (a *Subscriptions) PlanRepair(ctx context.Context, name string) (subscription.RepairPlan, error) {
	account, err := a.JOOR.Account(name)
	if err != nil {
		return subscription.RepairPlan{}, Classify(err)
	}
	situation, err := a.situation(ctx, name)
	if err != nil {
		return subscription.RepairPlan{}, Classify(err)
	}
	plan, unusable := situation.Plan(), account.Require(config.Export)
	if off, ok := errors.AsType[*config.OffError](unusable); ok {
		if plan.Reason == "" {
			return plan, nil
		}
		return subscription.RepairPlan{Reason: plan.Reason, Waiting: off.Error()}, nil
	}
	return plan, Classify(unusable)
}

func (a *Subscriptions) situation(ctx context.Context, account string) (s subscription.Situation, err error) {
	s = subscription.Situation{Now: time.Now(), Interval: a.Interval, Lag: a.ExportLag, IDsPerRequest: joor.MaxIDs}
	if s.Subscription, err = a.Mirror.Subscriptions.Watch(ctx, account); err != nil {
		return s, err
	}
	if s.RestoredAt, err = a.Mirror.Feed.RestoredAt(ctx); err != nil {
		return s, err
	}
	if s.Last, err = a.Mirror.Runs.Last(ctx, account, runs.WithoutFiles); err != nil {
		return s, err
	}
	s.Doubts, err = a.Mirror.Products.InDoubt(ctx, account, s.Last.Rewalk, rewalkBatch)
	return s, err
}
