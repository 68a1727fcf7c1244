package problems

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"joorsync/internal/config"
	"joorsync/internal/inspect"
	"joorsync/internal/reconcile"
	"joorsync/internal/store/deliveries"
	"joorsync/internal/store/discrepancies"
	"joorsync/internal/store/inbox"
	"joorsync/internal/subscription"
	"joorsync/workflows"
)

const (
	// checkGrace lets the monitor wait out JOOR's five-minute limit on calls.
	checkGrace = 5 * time.Minute
	// runGrace is the time that a reconciliation gets once it is due.
	runGrace = 2 * time.Hour
	// lossReported is how long a loss stays a problem for an account without the export.
	// Such an account may have no way to repair it.
	lossReported = 7 * 24 * time.Hour
)

// account is the facts about one account. Each of its rules returns a problem, or nil.
type account struct {
	inspect.Account
	now                           time.Time
	duties                        inbox.Duties
	sub                           inspect.Subscription // zero before the monitor's first run
	monitored, reconciled, paused bool
}

func accountProblems(r inspect.Status, facts inspect.Account) (list []Problem) {
	a := account{
		Account: facts, now: r.At, duties: r.Duties, sub: *cmp.Or(facts.Subscription, &inspect.Subscription{}),
		monitored:  slices.Contains(r.Duties.Monitored, facts.Name),
		reconciled: slices.Contains(r.Duties.Reconciled, facts.Name),
		paused:     r.Workers != nil && slices.Contains(r.Workers.PausedMonitors, facts.Name),
	}
	for _, p := range []*Problem{
		a.inactive(), a.suspendedAgain(), a.monitor(), a.expired(), a.export(), a.discrepancies(),
		a.unapplied("failed", a.Unrepaired.Failed, "whose body cannot be applied", "The failed ApplyDelivery in the Temporal UI says why."),
		a.unapplied("stopped", a.Unrepaired.Stopped, "whose workflow was stopped", "Run joorsync replay --failed while Temporal still has the workflow."),
		a.unapplied("dropped", a.Unrepaired.Dropped, "whose ID another event had used", "See joor.dropped_events, and check JOOR_DELIVERY_ID_HEADER."),
	} {
		if p != nil {
			p.Account = a.Name
			list = append(list, *p)
		}
	}
	return list
}

func (a account) inactive() *Problem {
	if !a.monitored || a.sub.State == "" || a.sub.State == subscription.Active {
		return nil
	}
	p := &Problem{Kind: Subscription, Since: a.sub.StateSince,
		Sentence: fmt.Sprintf("JOOR says that the subscription is %.40q, so no webhooks come.", a.sub.Status)}
	switch {
	case a.sub.State != subscription.Suspended:
		p.Remedy = "Ask JOOR to make it active. joorsync resumes only one that is suspended."
	case a.sub.BlockedBy != "":
		p.Remedy = "joorsync resumes it once this is out of the way: " + a.sub.BlockedBy
	default:
		p.Remedy = "joorsync resumes it by itself, unless its monitor is paused. Changes wait at JOOR meanwhile."
	}
	return p
}

func (a account) suspendedAgain() *Problem {
	if !a.monitored || a.sub.Relapses == 0 {
		return nil
	}
	return &Problem{
		Kind: SuspendedAgain, Since: a.sub.StateSince,
		Sentence: "JOOR has suspended the subscription again soon after a resume, so its deliveries fail although the ingress looks ready.",
		Remedy:   "Read JOOR's codes in the last RecoverSubscription in the Temporal UI. The usual causes are a wrong secret and a firewall.",
	}
}

func (a account) monitor() *Problem {
	lastCheck := cmp.Or(a.sub.CheckedAt, &a.sub.WatchedSince)
	switch {
	case a.paused && (a.monitored || a.reconciled):
		return &Problem{
			Kind: Monitor, Since: a.sub.CheckedAt,
			Sentence: "The monitor is paused, so nothing resumes the subscription or starts a repair.",
			Remedy:   "Unpause the schedule " + workflows.MonitorID(a.Name) + " in the Temporal UI.",
		}
	case a.monitored && !lastCheck.IsZero() && a.now.Sub(*lastCheck) > 3*a.duties.MonitorInterval+checkGrace:
		return &Problem{
			Kind: Monitor, Since: lastCheck,
			Sentence: "No check of the subscription succeeds, so a suspension or an expired delivery would go unseen.",
			Remedy:   "Run joorsync doctor, which tries the call. joor.sync_errors has JOOR's own words.",
		}
	}
	return nil
}

// expired is a problem until a complete reconciliation has begun. While JOOR still counts
// an expiry, that run must also begin at least the export's lag after the loss.
func (a account) expired() *Problem {
	lost, count := a.sub.ResyncWantedAt, *cmp.Or(a.sub.Expired24h, new(0))
	if lost == nil || a.isTooOld(*lost) {
		return nil
	}
	p := &Problem{Kind: Expired, Since: lost, Sentence: "JOOR may have given up on deliveries, so the mirror may lack their changes."}
	counts := a.monitored && count > 0
	if counts {
		p.Sentence = "JOOR gave up on " + countDeliveries(count) + " in the last 24 hours, so the mirror may lack changes."
	}
	const findCause = " joor.failed_deliveries has the codes that JOOR got."
	shown, complete := lost.Add(a.duties.ExportLag), a.Reconciliation.CompleteAt
	switch {
	case a.Reconciliation.ResyncPending:
		p.Remedy = a.repair(*lost) + findCause
	case counts && a.reconciled && complete != nil && complete.Before(shown):
		p.Remedy = "A reconciliation has run, but the export may lag, so joorsync reads it again after " + Time(shown) + "." + findCause
	default:
		return nil
	}
	return p
}

func (a account) unapplied(subject string, missed deliveries.Missed, why, remedy string) *Problem {
	if missed.Deliveries == 0 || a.isTooOld(*missed.LastAt) {
		return nil
	}
	return &Problem{
		Kind: Unapplied, Subject: subject, Since: missed.FirstAt,
		Sentence: "The mirror may lack the changes of " + countDeliveries(missed.Deliveries) + " " + why + ".",
		Remedy:   remedy + " " + a.repair(*missed.LastAt),
	}
}

func (a account) isTooOld(loss time.Time) bool {
	return !a.reconciled && a.now.Sub(loss) > lossReported
}

// repair says how to make up for a loss.
func (a account) repair(loss time.Time) string {
	if a.reconciled {
		return "The next complete reconciliation repairs it; " + a.command("reconcile") + " starts one now."
	}
	return "To repair it, get an export from JOOR and run " + a.command("reconcile") + " --file FILE --complete. " +
		"It is reported until " + Time(loss.Add(lossReported)) + "."
}

// export reports all of the export's faults as one problem.
func (a account) export() *Problem {
	r, last := a.Reconciliation, cmp.Or(a.Reconciliation.Last, &inspect.Run{})
	if !a.reconciled || a.NoProducts {
		return nil
	}
	var (
		faults []string
		since  *time.Time
	)
	due := a.sub.WatchedSince
	if r.CompleteAt != nil {
		due = r.CompleteAt.Add(24 * time.Hour)
	}
	if !due.IsZero() && a.now.Sub(due) > runGrace {
		faults, since = append(faults, "A complete reconciliation is overdue."), &due
	}
	// A new brand's export is empty until its first product shows there.
	emptied := last.Ending == string(reconcile.Empty) && (r.CompleteAt != nil || faults != nil)
	if last.Failure == "" && (emptied || last.Ending == string(reconcile.Partial)) {
		faults = append(faults, "The last export was "+last.Ending+".")
	}
	if r.Untrusted != nil {
		faults = append(faults, "The export contradicts the webhooks in "+strings.Join(r.Untrusted, ", ")+", so it repairs nothing there.")
	}
	if faults == nil {
		return nil
	}
	if last.Failure != "" {
		faults = append(faults, "The last run failed: "+last.Failure)
	}
	if since == nil && r.Last != nil {
		since = &last.EndedAt
	}
	return &Problem{
		Kind: Export, Since: since, Sentence: strings.Join(faults, " "),
		Remedy: "Run joorsync doctor, which checks the export, and then " + a.command("reconcile") + ".",
	}
}

func (a account) discrepancies() *Problem {
	if a.OpenDiscrepancies == 0 {
		return nil
	}
	return &Problem{
		Kind: Discrepancies, Since: a.DiscrepanciesSince,
		Sentence: counted(a.OpenDiscrepancies, discrepancies.CountLimit, "difference from JOOR waits", "differences from JOOR wait") + " for a decision.",
		Remedy:   "Run " + a.command("discrepancies list") + ", and accept or dismiss each.",
	}
}

func (a account) command(words string) string { return Command(a.Name, words) }

// Command is how to run one of joorsync's commands for an account.
func Command(account, words string) string {
	if account != config.DefaultAccount {
		words += " --account " + account
	}
	return "joorsync " + words
}
