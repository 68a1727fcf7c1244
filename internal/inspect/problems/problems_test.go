package problems_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/inspect"
	"joorsync/internal/inspect/problems"
	"joorsync/internal/store/deliveries"
	"joorsync/internal/store/discrepancies"
	"joorsync/internal/store/feed"
	"joorsync/internal/store/inbox"
	"joorsync/internal/subscription"
)

const day = 24 * time.Hour

var now = time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)

func ago(d time.Duration) *time.Time { return new(now.Add(-d)) }

// facts is a report with one account, for a case to change.
type facts struct {
	*inspect.Status
	*inspect.Account
}

func healthy() facts {
	r := &inspect.Status{
		At: now, Inbox: &inbox.Backlog{}, Workflows: &inspect.Workflows{}, Workers: &inspect.Workers{PolledAt: *ago(time.Minute)},
		Duties: inbox.Duties{Monitored: []string{"acme"}, Reconciled: []string{"acme"}, MonitorInterval: time.Minute, ExportLag: day},
		Accounts: []inspect.Account{{
			Name:           "acme",
			Subscription:   &inspect.Subscription{Subscription: subscription.Subscription{WatchedSince: *ago(90 * day), State: "active", CheckedAt: ago(time.Minute), Expired24h: new(0)}},
			Reconciliation: inspect.Reconciliation{CompleteAt: ago(time.Hour), Last: &inspect.Run{Ending: "complete", EndedAt: *ago(time.Hour)}},
		}},
	}
	return facts{r, &r.Accounts[0]}
}

func (f facts) withoutKeys() { f.Duties.Monitored, f.Duties.Reconciled = nil, nil }

func (f facts) lose(when time.Duration, count int) {
	f.Subscription.ResyncWantedAt, f.Subscription.Expired24h = ago(when), &count
	f.Reconciliation.ResyncPending = f.Reconciliation.CompleteAt.Before(*ago(when))
}

// refuse and accept each add what one more ingress has seen.
func (f facts) refuse(reason string, requests int, last time.Duration) {
	account := map[bool]string{false: "acme"}[reason == "unknown_account"]
	f.Processes = append(f.Processes, inbox.Process{Refusals: []inbox.Refusals{
		{Account: account, Reason: reason, Requests: requests, FirstAt: *ago(last), LastAt: *ago(last)},
	}})
}

func (f facts) accept(account string, last time.Duration) {
	f.Processes = append(f.Processes, inbox.Process{Accepted: map[string]time.Time{account: *ago(last)}})
}

func (f facts) measure(freeGiB, totalGiB uint64, when time.Duration) {
	f.Processes = append(f.Processes, inbox.Process{At: *ago(when), Disk: &inbox.Disk{Dir: "/data", Free: freeGiB << 30, Total: totalGiB << 30}})
}

func missed(when time.Duration) deliveries.Missed {
	return deliveries.Missed{Deliveries: 1, FirstAt: ago(when), LastAt: ago(when)}
}

func TestList(t *testing.T) {
	const none, acme = "", ", account acme"
	for _, c := range []struct {
		name, want string
		change     func(facts)
	}{
		{"Healthy", none, func(facts) {}},
		{"JustInstalled", none, func(f facts) { f.Subscription, f.Reconciliation = nil, inspect.Reconciliation{} }},

		{"MirrorDown", "backend_down (mirror)", func(f facts) { f.Errors.Mirror, f.Accounts = "refused", nil }},
		{"TemporalDown", "backend_down (temporal)", func(f facts) { f.Errors.Temporal, f.Workflows, f.Workers = "refused", nil, nil }},
		{"InboxReadOnly", "backend_read_only (inbox)", func(f facts) { f.InboxReadOnly = true }},
		{"Restored", "restored", func(f facts) { f.Restores = []feed.Restore{{NoticedAt: *ago(time.Hour)}} }},
		{"ReconciledSinceARestore", none, func(f facts) { f.Restores = []feed.Restore{{NoticedAt: *ago(72 * time.Hour)}} }},
		{"MovedToAnotherDatabase", none, func(f facts) { f.Workers.Mirrors = map[string]time.Time{"old": *ago(3 * time.Minute), "new": now} }},
		{"DiskFilling", "disk_filling (/data)", func(f facts) { f.measure(3, 40, 0); f.measure(4, 50, time.Minute) }},
		{"LargeDiskWithRoom", none, func(f facts) { f.measure(50, 2000, 0) }},
		{"DiskFreedSince", none, func(f facts) { f.measure(30, 40, 0); f.measure(1, 40, time.Minute) }},
		{"DiskOfAProcessThatIsGone", none, func(f facts) { f.measure(1, 40, time.Hour) }},

		{"NoWorker", "backlog (worker)", func(f facts) { f.Workers.PolledAt = time.Time{} }},
		{"WorkerGone", "backlog (worker)", func(f facts) { f.Workers.PolledAt = *ago(3 * time.Minute) }},
		{"Burst", none, func(f facts) { f.Inbox.Unapplied.AgeSeconds, f.Inbox.AwaitingWorkflow.AgeSeconds = 200, 3600 }},
		{"OldInbox", "backlog (unapplied)", func(f facts) { f.Inbox.Unapplied.AgeSeconds = 301 }},
		{"NoWorkflowsForHours", "backlog (awaiting_workflow)", func(f facts) { f.Inbox.AwaitingWorkflow.AgeSeconds = 7201 }},
		{"OldWorkflow", "backlog (workflow)", func(f facts) { f.Workflows.Overdue = 1 }},

		{"StraysAmongWebhooks", none, func(f facts) { f.accept("acme", time.Minute); f.refuse("header", 500, 0); f.refuse("signature", 9, 0) }},
		{"StrayInAQuietNight", none, func(f facts) { f.accept("acme", 6*time.Hour); f.refuse("header", 1, 0) }},
		{"StraysHoursApart", none, func(f facts) { f.refuse("header", 2, 0); f.refuse("header", 2, 2*time.Hour) }},
		{"RetriesWithoutTheHeader", "signatures_refused (header)" + acme, func(f facts) { f.refuse("header", 2, 0); f.refuse("header", 1, time.Minute) }},
		{"SecretChanged", "signatures_refused (signature)" + acme, func(f facts) { f.accept("acme", 3*time.Minute); f.refuse("signature", 1, 0) }},
		{"WrongSecretAndThenQuiet", "signatures_refused (signature)" + acme, func(f facts) { f.refuse("signature", 4, 8*time.Hour) }},
		{"WrongSecretOfOneAccount", "signatures_refused (signature)" + acme, func(f facts) { f.accept("other", 0); f.refuse("signature", 1, time.Second) }},
		{"WrongSecretAtOneIngress", "signatures_refused (signature)" + acme, func(f facts) {
			f.refuse("signature", 3, time.Second)
			f.accept("acme", 0)
			f.Processes[0].At = now
		}},
		{"ForgeriesAtAnIngressThatAccepts", none, func(f facts) {
			f.refuse("signature", 3, 0)
			f.Processes[0].At, f.Processes[0].Accepted = now, map[string]time.Time{"acme": *ago(time.Minute)}
		}},
		{"SecretMended", none, func(f facts) { f.refuse("signature", 4, time.Hour); f.accept("acme", 50*time.Minute) }},
		{"WrongURL", "signatures_refused (unknown_account)", func(f facts) { f.refuse("unknown_account", 3, 0) }},
		{"GuessedURLs", none, func(f facts) { f.refuse("unknown_account", 3, 0); f.accept("acme", time.Minute) }},
		{"NotStored", "deliveries_refused (storage)" + acme, func(f facts) { f.refuse("storage", 1, 0) }},

		{"Suspended", "subscription" + acme, func(f facts) { f.Subscription.State = "suspended" }},
		{"Disabled", "subscription" + acme, func(f facts) { f.Subscription.State = "other" }},
		{"Relapse", "suspended_again" + acme, func(f facts) { f.Subscription.Relapses = 1 }},
		{"Paused", "monitor" + acme, func(f facts) { f.Workers.PausedMonitors = []string{"acme"} }},
		{"Silent", "monitor" + acme, func(f facts) { f.Subscription.CheckedAt = ago(9 * time.Minute) }},
		{"NeverHeard", "monitor" + acme, func(f facts) { f.Subscription.CheckedAt = nil }},
		{"LongInterval", none, func(f facts) { f.Subscription.CheckedAt, f.Duties.MonitorInterval = ago(2*time.Hour), time.Hour }},

		{"Expired", "expired" + acme, func(f facts) { f.lose(time.Minute, 1) }},
		{"ExpiredAndReadInsideTheLag", "expired" + acme, func(f facts) { f.lose(2*time.Hour, 1) }},
		{"ExpiredAndReadAfterTheLag", none, func(f facts) { f.lose(2*time.Hour, 1); f.Duties.ExportLag = time.Minute }},
		{"ResyncAdvised", "expired" + acme, func(f facts) { f.lose(time.Minute, 0) }},
		{"ResyncDone", none, func(f facts) { f.lose(2*time.Hour, 0) }},
		{"ExpiredAndRepairedFromAFile", none, func(f facts) { f.lose(2*time.Hour, 1); f.Duties.Reconciled = nil }},
		{"Failed", "unapplied (failed)" + acme, func(f facts) { f.Unrepaired.Failed = missed(0) }},
		{"Dropped", "unapplied (dropped)" + acme, func(f facts) { f.Unrepaired.Dropped = missed(0) }},
		{"StoppedLongAgo", "unapplied (stopped)" + acme, func(f facts) { f.Unrepaired.Stopped = missed(40 * day) }},
		{"StoppedWithoutKeys", "unapplied (stopped)" + acme, func(f facts) { f.withoutKeys(); f.Unrepaired.Stopped = missed(6 * day) }},
		{"WithoutKeysNothingLastsForEver", none, func(f facts) {
			f.withoutKeys()
			f.Reconciliation.CompleteAt, f.Subscription.CheckedAt, f.Subscription.State = ago(80*day), ago(80*day), "suspended"
			f.Unrepaired.Failed, f.Workers.PausedMonitors = missed(8*day), []string{"acme"}
			f.lose(8*day, 2)
		}},

		{"DailyRunALittleLate", none, func(f facts) { f.Reconciliation.CompleteAt = ago(25 * time.Hour) }},
		{"OneRunFailed", none, func(f facts) { f.Reconciliation.Last = &inspect.Run{Ending: "unfinished", Failure: "503"} }},
		{"Overdue", "export" + acme, func(f facts) { f.Reconciliation.CompleteAt = ago(27 * time.Hour) }},
		{"NeverReconciled", "export" + acme, func(f facts) { f.Reconciliation = inspect.Reconciliation{} }},
		{"Partial", "export" + acme, func(f facts) { f.Reconciliation.Last.Ending = "maybe cut short" }},
		{"Emptied", "export" + acme, func(f facts) { f.Reconciliation.Last.Ending = "empty" }},
		{"NoCatalogYet", none, func(f facts) {
			f.Reconciliation.Last.Ending, f.Reconciliation.CompleteAt, f.NoProducts = "empty", nil, true
		}},
		{"Untrusted", "export" + acme, func(f facts) { f.Reconciliation.Untrusted = []string{"prices"} }},
		{"EveryFaultOfTheExport", "export" + acme, func(f facts) {
			f.Reconciliation = inspect.Reconciliation{Untrusted: []string{"prices"}, Last: &inspect.Run{Ending: "maybe cut short"}}
		}},
		{"Discrepancies", "discrepancies" + acme, func(f facts) { f.OpenDiscrepancies = 30 }},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := healthy()
			c.change(f)
			list := problems.List(*f.Status)
			if c.want == none {
				require.Equal(t, []problems.Problem{}, list)
				return
			}
			require.Len(t, list, 1)
			require.Equal(t, c.want, list[0].Name())
			require.NotEmpty(t, list[0].Sentence)
			require.NotEmpty(t, list[0].Remedy)
		})
	}
}

func TestAProblemSaysWhatSinceWhenAndWhatToDo(t *testing.T) {
	f := healthy()
	f.OpenDiscrepancies, f.DiscrepanciesSince = discrepancies.CountLimit, ago(time.Hour)
	require.Equal(t, []problems.Problem{{
		Kind: problems.Discrepancies, Account: "acme", Since: ago(time.Hour),
		Sentence: "10000 or more differences from JOOR wait for a decision.",
		Remedy:   "Run joorsync discrepancies list --account acme, and accept or dismiss each.",
	}}, problems.List(*f.Status))
}

func TestRefusalsCountOnlyForTheAccountsOfTheReport(t *testing.T) {
	t.Parallel()
	f := healthy()
	f.refuse("signature", 3, time.Minute)
	require.Len(t, problems.List(*f.Status), 1)

	f.Accounts[0].Name = "other" // acme is removed, or was not asked for
	require.Empty(t, problems.List(*f.Status))

	f.Accounts = nil // the mirror is down
	require.Len(t, problems.List(*f.Status), 1)
	f.Only = "other"
	require.Empty(t, problems.List(*f.Status))
}
