package inspect

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"joorsync/internal/config"
	"joorsync/internal/reconcile"
	"joorsync/internal/store/deliveries"
	"joorsync/internal/store/mirror"
	"joorsync/internal/subscription"
)

// Account is the health of one account's mirror.
type Account struct {
	Name              string                `json:"account"`
	Subscription      *Subscription         `json:"subscription"` // nil before the monitor's first run
	Reconciliation    Reconciliation        `json:"reconciliation"`
	OpenDiscrepancies int                   `json:"open_discrepancies"`
	Failed            deliveries.Count      `json:"failed"`
	Dropped           deliveries.Count      `json:"dropped"`
	Unrepaired        deliveries.Unrepaired `json:"unrepaired"`
	CreditsSpent      int                   `json:"credits_spent"`
	FeaturesOff       []FeatureOff          `json:"features_off"`

	DiscrepanciesSince *time.Time `json:"-"`
	NoProducts         bool       `json:"-"` // the last export was empty, and so is the mirror
}

// Subscription is the monitor's record of an account.
type Subscription struct {
	subscription.Subscription
	Relapses int `json:"relapses"`
}

// Has reports whether the account can use a feature.
func (a Account) Has(feature config.Feature) bool {
	return !slices.ContainsFunc(a.FeaturesOff, func(off FeatureOff) bool { return off.Feature == FeatureNames[feature] })
}

// FeatureOff says why an account cannot use a feature.
type FeatureOff struct {
	Feature string `json:"feature"`
	Reason  string `json:"reason"`
}

// FeatureNames gives each of config.Features one word, for scripts and labels.
var FeatureNames = map[config.Feature]string{
	config.Webhooks:   "webhooks",
	config.Monitoring: "monitoring",
	config.Export:     "export",
}

// readAccounts uses every connection of the pool. Each account takes over a dozen round
// trips, so reading forty in turn from a distant database would outlast Timeout.
func readAccounts(ctx context.Context, mirror *mirror.Store, all []config.Account) ([]Account, error) {
	accounts := make([]Account, len(all))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(int(mirror.Config().MaxConns))
	for i, settings := range all {
		group.Go(func() (err error) {
			accounts[i], err = readAccount(ctx, mirror, settings)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return accounts, nil
}

func readAccount(ctx context.Context, mirror *mirror.Store, settings config.Account) (Account, error) {
	a := Account{Name: settings.Name, FeaturesOff: []FeatureOff{}}
	for _, feature := range config.Features {
		if err := settings.Require(feature); err != nil {
			a.FeaturesOff = append(a.FeaturesOff, FeatureOff{Feature: FeatureNames[feature], Reason: err.Error()})
		}
	}
	sub, err := mirror.Subscriptions.Get(ctx, a.Name)
	if err != nil {
		return a, err
	}
	if !sub.WatchedSince.IsZero() {
		a.Subscription = &Subscription{sub, sub.CountRelapses()}
	}
	if a.Reconciliation, err = readReconciliation(ctx, mirror, sub, a.Has(config.Export)); err != nil {
		return a, err
	}
	if last := a.Reconciliation.Last; last != nil && last.Ending == string(reconcile.Empty) {
		products, err := mirror.Products.Count(ctx, a.Name)
		if err != nil {
			return a, err
		}
		a.NoProducts = products == 0
	}
	if a.OpenDiscrepancies, a.DiscrepanciesSince, err = mirror.Discrepancies.CountOpen(ctx, a.Name); err != nil {
		return a, err
	}
	if a.Dropped, err = mirror.Deliveries.CountDropped(ctx, a.Name); err != nil {
		return a, err
	}
	if a.Unrepaired, err = mirror.Deliveries.Unrepaired(ctx, a.Name, a.Reconciliation.CompleteAt); err != nil {
		return a, err
	}
	if a.Failed, err = mirror.Deliveries.CountFailed(ctx, a.Name); err != nil {
		return a, err
	}
	a.CreditsSpent, err = mirror.Calls.CreditsSpent(ctx, a.Name)
	return a, err
}
