package metrics

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/singleflight"

	"joorsync/internal/config"
	"joorsync/internal/inspect"
	"joorsync/internal/inspect/problems"
	"joorsync/internal/store/inbox"
	"joorsync/internal/subscription"
)

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("joorsync_"+name, help, labels, nil)
}

var (
	problem      = describe("problem", "1 for each problem that joorsync status lists.", "kind", "account", "subject")
	problemCount = describe("problems", "How many problems joorsync status lists.")
	backendUp    = describe("backend_up", "Whether this scrape could read the back end. At 0 its figures are left out.", "backend")

	featureEnabled  = describe("feature_enabled", "Whether the account has the settings that a feature needs.", "account", "feature")
	monitorInterval = describe("monitor_interval_seconds", "JOORSYNC_MONITOR_INTERVAL.")
	creditsBudget   = describe("credits_budget", "JOORSYNC_CREDIT_BUDGET.")

	inboxDeliveries  = describe("inbox_deliveries", "Deliveries in the inbox that wait to be applied, or only for their workflow.", "stage")
	inboxAge         = describe("inbox_age_seconds", "Time since the first in line arrived; 0 if none waits.", "stage")
	workflowsOpen    = describe("workflows_open", "Deliveries whose workflows are open.")
	workflowsOverdue = describe("workflows_overdue", "Deliveries whose workflows have been open for over 5 minutes.")

	subscriptionState  = describe("subscription_state", "1 for the state that the last check found, and 0 for the others.", "account", "state")
	relapses           = describe("subscription_relapses", "Suspensions in a row that came soon after a resume.", "account")
	expired24h         = describe("expired_24h", "JOOR's count of the deliveries that it gave up on in the last 24 hours.", "account")
	lastMonitor        = describe("last_monitor_timestamp_seconds", "When a check last read the subscription's state and expired count.", "account")
	lastReconciliation = describe("last_reconciliation_timestamp_seconds", "When the last complete reconciliation of the whole catalog began.", "account")
	resyncPending      = describe("resync_pending", "1 if deliveries may have been lost since the last complete reconciliation.", "account")
	openDiscrepancies  = describe("open_discrepancies", "Differences from JOOR that wait for a decision.", "account")
	failedDeliveries   = describe("failed_deliveries", "Deliveries in the ledger whose bodies cannot be applied.", "account")
	lastFailure        = describe("last_failure_timestamp_seconds", "When the latest of those deliveries failed.", "account")
	droppedEvents      = describe("dropped_events", "Events that were dropped, as another had come under their delivery ID.", "account")
	stoppedDeliveries  = describe("stopped_deliveries", "Deliveries whose workflows ended before they were applied, and that nothing has repaired.", "account")
	creditsSpent       = describe("credits_spent", "API credits spent in the last 300 seconds, by all workers.", "account")
)

// Collector reads an inspect.Status at each scrape, which takes inspect.Timeout at
// most. A figure that is not known has no series.
type Collector struct {
	sources  inspect.Sources
	accounts config.Accounts
	reads    singleflight.Group
}

// NewCollector returns a Collector. It reads nothing before the first scrape.
func NewCollector(sources inspect.Sources, accounts config.Accounts) *Collector {
	return &Collector{sources: sources, accounts: accounts}
}

// Describe sends nothing, since the set of series varies from scrape to scrape.
func (*Collector) Describe(chan<- *prometheus.Desc) {}

// Collect implements prometheus.Collector. Scrapes that overlap share one read,
// so together they hold one connection of each pool.
func (c *Collector) Collect(metrics chan<- prometheus.Metric) {
	shared, _, _ := c.reads.Do("", func() (any, error) { return inspect.ReadStatus(context.Background(), c.sources), nil })
	report := shared.(inspect.Status)

	out := gauges(metrics)
	out.settings(c.sources.Settings, c.accounts)
	found := problems.List(report)
	out.set(problemCount, float64(len(found)))
	for _, p := range found {
		out.set(problem, 1, string(p.Kind), p.Account, p.Subject)
	}
	out.flag(backendUp, report.Errors.Mirror == "", "mirror")
	out.flag(backendUp, report.Errors.Inbox == "", "inbox")
	out.flag(backendUp, report.Errors.Temporal == "", "temporal")
	if inbox := report.Inbox; inbox != nil {
		out.queue(inbox.Unapplied, "unapplied")
		out.queue(inbox.AwaitingWorkflow, "awaiting_workflow")
	}
	if workflows := report.Workflows; workflows != nil {
		out.set(workflowsOpen, float64(workflows.Open))
		out.set(workflowsOverdue, float64(workflows.Overdue))
	}
	for _, account := range report.Accounts {
		out.account(account)
	}
	for _, destination := range report.Destinations {
		out.destination(destination)
	}
}

// gauges is the output of one scrape.
type gauges chan<- prometheus.Metric

func (out gauges) settings(settings config.Settings, accounts config.Accounts) {
	out.set(monitorInterval, settings.MonitorInterval.Seconds())
	out.set(creditsBudget, float64(settings.CreditBudget))
	for _, account := range accounts.All() {
		for feature, name := range inspect.FeatureNames {
			out.flag(featureEnabled, account.IsOn(feature), account.Name, name)
		}
	}
}

func (out gauges) queue(q inbox.Queue, stage string) {
	out.set(inboxDeliveries, float64(q.Deliveries), stage)
	out.set(inboxAge, q.AgeSeconds, stage)
}

func (out gauges) account(a inspect.Account) {
	out.time(lastReconciliation, a.Reconciliation.CompleteAt, a.Name)
	out.flag(resyncPending, a.Reconciliation.ResyncPending, a.Name)
	out.set(openDiscrepancies, float64(a.OpenDiscrepancies), a.Name)
	out.set(failedDeliveries, float64(a.Failed.Deliveries), a.Name)
	out.time(lastFailure, a.Failed.LastAt, a.Name)
	out.set(droppedEvents, float64(a.Dropped.Deliveries), a.Name)
	out.set(stoppedDeliveries, float64(a.Unrepaired.Stopped.Deliveries), a.Name)
	out.set(creditsSpent, float64(a.CreditsSpent), a.Name)
	if a.Subscription != nil && a.Subscription.State != "" {
		out.subscription(*a.Subscription)
	}
}

func (out gauges) subscription(s inspect.Subscription) {
	for _, state := range []subscription.State{subscription.Active, subscription.Suspended, subscription.Other} {
		out.flag(subscriptionState, s.State == state, s.Account, string(state))
	}
	out.set(relapses, float64(s.Relapses), s.Account)
	out.time(lastMonitor, s.CheckedAt, s.Account)
	if s.Expired24h != nil {
		out.set(expired24h, float64(*s.Expired24h), s.Account)
	}
}

func (out gauges) set(desc *prometheus.Desc, value float64, labels ...string) {
	out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
}

func (out gauges) flag(desc *prometheus.Desc, on bool, labels ...string) {
	value := 0.0
	if on {
		value = 1
	}
	out.set(desc, value, labels...)
}

// time sends no series for a nil time.
func (out gauges) time(desc *prometheus.Desc, at *time.Time, labels ...string) {
	if at != nil {
		out.set(desc, float64(at.UnixMilli())/1000, labels...)
	}
}
