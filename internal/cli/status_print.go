package cli

import (
	"fmt"
	"strings"
	"time"

	"joorsync/internal/config"
	"joorsync/internal/inspect"
	"joorsync/internal/inspect/problems"
	"joorsync/internal/store"
	"joorsync/internal/store/discrepancies"
	"joorsync/internal/store/inbox"
)

// printStatus gives a single account in detail, as there is no other to compare it with or to choose.
func printStatus(r inspect.Status, found []problems.Problem, creditBudget int) {
	switch len(r.Accounts) {
	case 0:
		printf("Accounts unknown\n\n")
	case 1:
		printf("Account %s\n", r.Accounts[0].Name)
		printTable(accountStatusRows(r.Accounts[0], creditBudget))
		printf("\n")
	default:
		printAccountLines(r.Accounts, found)
	}
	if len(r.Destinations) > 0 {
		printTable(destinationRows(r.Destinations))
		printf("For more on one: joorsync destination show NAME\n\n")
	}
	printBacklog(r)
	printProblems(found)
}

func printBacklog(r inspect.Status) {
	unapplied, awaiting, open := "unknown", "unknown", "unknown"
	if r.Inbox != nil {
		unapplied, awaiting = queueText(r.Inbox.Unapplied), queueText(r.Inbox.AwaitingWorkflow)
	}
	if w := r.Workflows; w != nil {
		if open = fmt.Sprint(w.Open); w.Open > 0 {
			open += fmt.Sprintf(", %d of them for over %s", w.Overdue, roughly(inspect.OverdueAfter))
		}
	}
	printf("Backlog\n")
	printTable(table{
		{"  In the inbox, not applied", unapplied},
		{"  Applied, no workflow yet", awaiting},
		{"  Open workflows", open},
	})
}

// printProblems is called last, so that the problems stay on the screen.
func printProblems(list []problems.Problem) {
	if len(list) == 0 {
		printf("\nNo problems\n")
		return
	}
	printf("\n%s\n", problems.Count(len(list)))
	for _, p := range list {
		heading := p.Name()
		if p.Since != nil {
			heading += ", for " + roughly(time.Since(*p.Since))
		}
		printf("  %s\n    %s\n    %s\n", printable(heading), printable(p.Sentence), printable(p.Remedy))
	}
}

func accountStatusRows(a inspect.Account, creditBudget int) (rows table) {
	add := func(label string, lines ...string) { rows.addLines(lines, "  "+label) }

	add("Subscription", subscriptionLines(a)...)
	expired := "unknown"
	if s := a.Subscription; s != nil && s.Expired24h != nil && s.CheckedAt != nil {
		expired = fmt.Sprintf("%d, checked %s", *s.Expired24h, ago(*s.CheckedAt))
	}
	add("Expired in 24 h", expired)
	add("Reconciliation", reconciliationLines(a.Reconciliation)...)
	add("Discrepancies", inspect.CountText(a.OpenDiscrepancies, discrepancies.CountLimit))
	add("Failed deliveries", failuresText(a.Failed.Deliveries, a.Failed.LastAt))
	add("Stopped deliveries", failuresText(a.Unrepaired.Stopped.Deliveries, a.Unrepaired.Stopped.LastAt))
	add("Dropped events", failuresText(a.Dropped.Deliveries, a.Dropped.LastAt))
	add("API credits", fmt.Sprintf("%d of %d", a.CreditsSpent, creditBudget))

	var off []string
	for _, feature := range a.FeaturesOff {
		off = append(off, feature.Reason)
	}
	add("Features off", orElse(off, "none")...)
	return rows
}

func subscriptionLines(a inspect.Account) []string {
	s := a.Subscription
	if s == nil || s.StateSince == nil {
		if !a.Has(config.Monitoring) {
			return []string{"not monitored"}
		}
		return []string{"no check has succeeded yet"}
	}
	lines := []string{fmt.Sprintf("%s for %s", s.Status, roughly(time.Since(*s.StateSince)))}
	if s.Relapses > 0 {
		lines = append(lines, fmt.Sprintf("suspensions soon after a resume: %d", s.Relapses))
	}
	if s.BlockedBy != "" {
		lines = append(lines, "not resumed: "+s.BlockedBy)
	}
	return lines
}

func reconciliationLines(r inspect.Reconciliation) (lines []string) {
	switch run := r.Last; {
	case run == nil:
		lines = append(lines, "none yet")
	case run.Failure != "":
		lines = append(lines, fmt.Sprintf("failed %s: %s", ago(run.EndedAt), run.Failure))
	default:
		lines = append(lines, fmt.Sprintf("ended %s (%s): %d read, %d repaired, %d created",
			ago(run.EndedAt), run.Ending, run.Read, run.Repaired, run.Created))
	}
	if r.Last != nil && r.Last.Bad > 0 {
		lines = append(lines, fmt.Sprintf("rows that it could not apply: %d", r.Last.Bad))
	}
	if r.Untrusted != nil {
		lines = append(lines, "the export contradicts the webhooks, and is not trusted for "+strings.Join(r.Untrusted, ", "))
	}
	if r.NotCarried != nil {
		lines = append(lines, "the export does not carry, and cannot repair, "+strings.Join(r.NotCarried, ", "))
	}
	if r.CompleteAt != nil {
		lines = append(lines, "the last complete one began "+ago(*r.CompleteAt))
	}
	if r.ResyncPending {
		lines = append(lines, "one is needed, as deliveries may have been lost")
	}
	if r.Running {
		lines = append(lines, "one is running")
	}
	return lines
}

func queueText(q inbox.Queue) string {
	if q.Deliveries == 0 {
		return "0"
	}
	age := time.Duration(q.AgeSeconds * float64(time.Second))
	return fmt.Sprintf("%s, the oldest arrived %s ago", inspect.CountText(q.Deliveries, store.CountLimit), roughly(age))
}

func failuresText(count int, last *time.Time) string {
	if last == nil {
		return "0"
	}
	return inspect.CountText(count, store.CountLimit) + ", the last " + ago(*last)
}

func ago(t time.Time) string { return roughly(time.Since(t)) + " ago" }

// roughly gives a duration in one unit.
func roughly(d time.Duration) string {
	switch {
	case d < 2*time.Minute:
		return fmt.Sprintf("%d s", int(max(d, 0).Seconds()))
	case d < 2*time.Hour:
		return fmt.Sprintf("%d min", int(d.Minutes()))
	case d < 48*time.Hour:
		return fmt.Sprintf("%d h", int(d.Hours()))
	default:
		return fmt.Sprintf("%d days", int(d.Hours()/24))
	}
}
