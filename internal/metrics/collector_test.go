package metrics_test

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"

	"joorsync/internal/catalog"
	"joorsync/internal/config"
	"joorsync/internal/inspect"
	"joorsync/internal/metrics"
	"joorsync/internal/starter"
	"joorsync/internal/store/calls"
	"joorsync/internal/store/deliveries"
	"joorsync/internal/store/inbox"
	"joorsync/internal/store/mirror"
	"joorsync/internal/subscription"
	"joorsync/internal/testenv"
)

// scraped is a collector on real back ends, each behind a proxy, with the
// accounts default and acme.
type scraped struct {
	*testenv.Stack
	reg    *prometheus.Registry
	mirror *mirror.Store
	inbox  *inbox.Store
}

func newScraped(t *testing.T) scraped {
	t.Helper()
	s := scraped{Stack: testenv.NewStack(t, testenv.Options{}), reg: prometheus.NewRegistry()}
	var mirrorURL, inboxURL string
	s.MirrorProxy, mirrorURL = testenv.ProxyDatabase(t, s.DatabaseURL)
	s.InboxProxy, inboxURL = testenv.ProxyDatabase(t, s.InboxURL)
	s.TemporalProxy = testenv.NewProxy(t, s.Namespace.Address)

	s.mirror = testenv.MirrorAt(t, mirrorURL)
	s.inbox = testenv.InboxAt(t, inboxURL)
	temporal, err := client.NewLazyClient(client.Options{
		HostPort: s.TemporalProxy.Address, Namespace: s.Namespace.Name,
		Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler)),
	})
	require.NoError(t, err)
	t.Cleanup(temporal.Close)

	env := config.Values{config.WebhookSecret: "secret", config.SignatureHeader: "X-Signature", config.SignedContent: "{body}"}
	accounts := config.Fixed{config.Resolve("default", env, nil), config.Resolve("acme", env, nil)}
	s.reg.MustRegister(metrics.NewCollector(inspect.Sources{
		Mirror: s.mirror, Inbox: s.inbox, Temporal: starter.New(temporal, s.Namespace.Name, slog.Default()), Settings: config.Settings{MonitorInterval: time.Minute, CreditBudget: 150},
		Accounts: func(context.Context) (config.Accounts, error) { return accounts, nil },
	}, accounts))
	return s
}

// await scrapes until the series have the wanted values, and returns that scrape.
func (s scraped) await(t *testing.T, want map[string]float64) (got map[string]float64) {
	t.Helper()
	testenv.Eventually(t, func() error {
		got = gather(t, s.reg)
		for series, value := range want {
			if have, ok := got[series]; !ok || have != value {
				return fmt.Errorf("want %s %v in %v", series, value, got)
			}
		}
		return nil
	})
	return got
}

// check does what the monitor does.
func (s scraped) check(t *testing.T, account string, found subscription.Check) {
	t.Helper()
	_, err := s.mirror.Subscriptions.Watch(t.Context(), account)
	require.NoError(t, err)
	_, err = s.mirror.Subscriptions.Update(t.Context(), account, func(sub *subscription.Subscription, now time.Time) { sub.NoteCheck(found, now) })
	require.NoError(t, err)
}

func up(mirror, inbox, temporal float64) map[string]float64 {
	return map[string]float64{
		`joorsync_backend_up{backend="mirror"}`:   mirror,
		`joorsync_backend_up{backend="inbox"}`:    inbox,
		`joorsync_backend_up{backend="temporal"}`: temporal,
	}
}

// names returns the metrics in a scrape, without labels or prefix.
func names(scrape map[string]float64) []string {
	set := map[string]bool{}
	for series := range scrape {
		name, _, _ := strings.Cut(strings.TrimPrefix(series, "joorsync_"), "{")
		set[name] = true
	}
	return slices.Sorted(maps.Keys(set))
}

func delivery(account, id string, age time.Duration) catalog.Delivery {
	return catalog.Delivery{Account: account, ID: id, ReceivedAt: catalog.Arrival(time.Now().Add(-age)), Body: []byte("not JSON")}
}

func TestFiguresComeFromTheBackEnds(t *testing.T) {
	t.Parallel()
	s, ctx := newScraped(t), t.Context()

	t.Run("WhatHasNeverHappenedHasNoSeries", func(t *testing.T) {
		got := names(s.await(t, up(1, 1, 1)))
		require.Contains(t, got, "failed_deliveries")
		for _, unknown := range []string{
			"expired_24h", "subscription_state", "last_monitor_timestamp_seconds",
			"last_failure_timestamp_seconds", "last_reconciliation_timestamp_seconds",
		} {
			require.NotContains(t, got, unknown)
		}
	})

	t.Run("TheInboxTellsUnappliedFromAwaitingAWorkflow", func(t *testing.T) {
		done, applied := delivery("default", "done", 9*time.Hour), delivery("acme", "applied", 3*time.Hour)
		for _, d := range []catalog.Delivery{done, applied, delivery("default", "old", time.Hour), delivery("acme", "new", 0)} {
			require.NoError(t, s.inbox.Put(ctx, d))
		}
		require.NoError(t, s.inbox.MarkApplied(ctx, []catalog.Delivery{done, applied}, make([]deliveries.Receipt, 2)))
		require.NoError(t, s.inbox.MarkStarted(ctx, []inbox.Applied{{Account: done.Account, ID: done.ID, ReceivedAt: done.ReceivedAt}}))

		got := s.await(t, map[string]float64{
			`joorsync_inbox_deliveries{stage="unapplied"}`:         2,
			`joorsync_inbox_deliveries{stage="awaiting_workflow"}`: 1,
		})
		require.InDelta(t, 3600, got[`joorsync_inbox_age_seconds{stage="unapplied"}`], 600)
		require.InDelta(t, 3*3600, got[`joorsync_inbox_age_seconds{stage="awaiting_workflow"}`], 600)
	})

	t.Run("ADeliveryThatNoWorkerTakesIsBacklogToo", func(t *testing.T) {
		starter := starter.New(s.Temporal, s.Namespace.Name, slog.New(slog.DiscardHandler))
		_, err := starter.StartDelivery(ctx, delivery("default", "waiting", 0))
		require.NoError(t, err)
		_, err = starter.StartDrain(ctx)
		require.NoError(t, err)
		s.await(t, map[string]float64{"joorsync_workflows_open": 1, "joorsync_workflows_overdue": 0})
	})

	t.Run("EachAccountHasItsOwnFigures", func(t *testing.T) {
		_, err := s.mirror.Deliveries.Apply(ctx, []catalog.Delivery{delivery("acme", "bad", 48*time.Hour)})
		require.NoError(t, err)
		s.check(t, "acme", subscription.Check{Status: "suspended", State: "suspended", Expired24h: new(3)})
		s.check(t, "default", subscription.Check{Status: "active", State: "active"})
		_, err = s.mirror.Calls.SpendCredits(ctx, calls.Charge{Account: "acme", Credits: 7, Window: time.Hour, Limit: 150, PurposeLimit: 150})
		require.NoError(t, err)

		got := s.await(t, map[string]float64{
			`joorsync_failed_deliveries{account="acme"}`:                     1,
			`joorsync_failed_deliveries{account="default"}`:                  0,
			`joorsync_subscription_state{account="acme",state="active"}`:     0,
			`joorsync_subscription_state{account="acme",state="suspended"}`:  1,
			`joorsync_subscription_state{account="default",state="active"}`:  1,
			`joorsync_expired_24h{account="acme"}`:                           3,
			`joorsync_credits_spent{account="acme"}`:                         7,
			`joorsync_credits_spent{account="default"}`:                      0,
			`joorsync_feature_enabled{account="default",feature="webhooks"}`: 1,
			`joorsync_feature_enabled{account="acme",feature="webhooks"}`:    0,
		})
		now := float64(time.Now().Unix())
		require.InDelta(t, now, got[`joorsync_last_failure_timestamp_seconds{account="acme"}`], 600)
		require.InDelta(t, now, got[`joorsync_last_monitor_timestamp_seconds{account="acme"}`], 600)
		require.NotContains(t, got, `joorsync_expired_24h{account="default"}`, "a count that could not be read is not 0")
	})
}

func TestABackEndThatIsDownShowsAsDownAndNeverAsZeros(t *testing.T) {
	t.Parallel()
	s := newScraped(t)
	fromSettings := []string{"backend_up", "credits_budget", "feature_enabled", "monitor_interval_seconds", "problem", "problems"}

	// Frozen, they never answer, so only the collector's own timeout ends the scrape.
	proxies := []*testenv.Proxy{s.MirrorProxy, s.InboxProxy, s.TemporalProxy}
	for _, proxy := range proxies {
		proxy.Freeze()
	}
	frozen := s.await(t, up(0, 0, 0))
	require.Equal(t, fromSettings, names(frozen))
	require.Contains(t, frozen, `joorsync_problem{account="",kind="backend_down",subject="temporal"}`)
	require.EqualValues(t, 3, frozen["joorsync_problems"])

	for _, proxy := range proxies {
		proxy.Restore()
	}
	s.await(t, up(1, 1, 1))

	s.MirrorProxy.Cut()
	require.ElementsMatch(t,
		append(fromSettings, "inbox_age_seconds", "inbox_deliveries", "workflows_open", "workflows_overdue"),
		names(s.await(t, up(0, 1, 1))))
}
