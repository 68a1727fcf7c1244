package cli

import (
	"fmt"
	"slices"

	"joorsync/internal/catalog"
	"joorsync/internal/inspect"
	"joorsync/internal/store/discrepancies"
)

// printExplanation shows contents only for a single part: all five would bury the rest.
func printExplanation(e *env, r *inspect.Explanation, withContent bool) {
	e.printTable(summaryRows(r))
	if len(r.Parts) > 0 {
		e.printf("\n")
		e.printTable(partRows(r))
		if part := r.Parts[0]; withContent && part.Content != nil {
			e.printf("\nThe mirror holds\n")
			e.printTable(labelled([]string{""}, orNothing(entries(part.Content))))
		}
	}

	printDiscrepancies := func(title, when string, list []discrepancies.Row, timeOf func(discrepancies.Row) string) {
		if len(list) == 0 {
			return
		}
		e.printf("\n%s\n", title)
		rows := [][]string{{when, "PART", "KIND", "WHAT DIFFERS"}}
		for _, d := range list {
			lines := contrast("ours", d.Ours, "JOOR", d.Theirs, withContent && d.Part != catalog.WholeProduct.Subject())
			rows = append(rows, labelled([]string{timeOf(d), d.Part, string(d.Kind)}, lines)...)
		}
		e.printTable(rows)
	}
	printDiscrepancies("Open discrepancies: accept or dismiss them with joorsync discrepancies", "OPENED", r.Discrepancies,
		func(d discrepancies.Row) string { return instant(d.OpenedAt) })
	printDiscrepancies("Dismissed discrepancies: undo that with joorsync discrepancies reopen", "DISMISSED", r.Dismissed, dismissal)
	if len(r.Decisions) > 0 {
		e.printf("\nDecisions, newest first\n")
		rows := [][]string{{"DECIDED", "PART", "KIND", "DECISION", "WORKFLOW"}}
		for _, d := range r.Decisions {
			rows = append(rows, []string{instant(d.DecidedAt), d.Part, string(d.Kind), string(d.Decision) + " by " + d.By, d.WorkflowID})
		}
		e.printTable(rows)
	}
	if len(r.Repairs) > 0 {
		e.printf("\nRepairs, newest first\n")
		rows := [][]string{{"REPAIRED", "PART", "WHAT CHANGED"}}
		for _, repair := range r.Repairs {
			lines := contrast("was", repair.Ours, "now", repair.Theirs, withContent && repair.Part != catalog.WholeProduct.Subject())
			by := inspect.NewOrigin(repair.WorkflowID, repair.RepairedAt, true, repair.Accepted)
			rows = append(rows, labelled([]string{instant(repair.RepairedAt), repair.Part}, append(lines, "by  "+by.String()))...)
		}
		e.printTable(rows)
	}

	if len(r.Deliveries) == 0 {
		e.printf("\nThe ledger has no delivery for it.\n")
	} else {
		e.printf("\nDeliveries, newest first\n")
		rows := [][]string{{"RECEIVED", "DELIVERY", "EVENT", "OUTCOME", "DETAIL"}}
		for _, d := range r.Deliveries {
			rows = append(rows, labelled([]string{instant(d.ReceivedAt), d.DeliveryID, d.Event, string(d.Outcome)}, resultLines(d.Result))...)
		}
		e.printTable(rows)
	}
	if r.Truncated {
		e.printf("\nThere is more history: raise --limit.\n")
	}

	e.printf("\n")
	e.printTable(linkRows(r))
}

func summaryRows(r *inspect.Explanation) [][]string {
	rows := [][]string{{"Product", r.ProductID + " (account " + r.Account + ")"}}
	switch r.State {
	case inspect.Live:
		rows = append(rows, []string{"State", "live, at version " + instant(r.VersionAt)})
		if t := r.Tombstone; t != nil {
			rows = append(rows, []string{"Tombstone", fmt.Sprintf("deleted %s by %s, and came back since", instant(t.ArrivedAt), t)})
		}
	case inspect.Deleted:
		rows = append(rows, []string{"State", fmt.Sprintf("deleted %s by %s", instant(r.Tombstone.ArrivedAt), r.Tombstone)})
	case inspect.Absent:
		rows = append(rows, []string{"State", "not in the mirror: nothing has been applied to it"})
	}
	if !r.InDoubtSince.IsZero() {
		rows = append(rows, []string{"In doubt", "since " + instant(r.InDoubtSince) + ": webhooks alone cannot settle it, so it waits for a re-walk"})
	}
	for _, warning := range r.Warnings {
		rows = append(rows, []string{"Warning", warning})
	}
	return rows
}

func partRows(r *inspect.Explanation) [][]string {
	rows := [][]string{{"PART", "VERSION", "ARRIVED", "SET BY"}}
	for _, p := range r.Parts {
		if p.SetBy == nil {
			rows = append(rows, []string{p.Part, "-", "-", "nothing yet"})
			continue
		}
		setBy := p.SetBy.String()
		if p.ChangedBy != "" {
			setBy = "delivery " + p.ChangedBy + ", confirmed by " + setBy
		}
		if p.Hidden && r.State == inspect.Live {
			setBy += ", before the delete: reads as empty"
		}
		rows = append(rows, []string{p.Part, instant(p.VersionAt), instant(p.SetBy.ArrivedAt), setBy})
	}
	return rows
}

func linkRows(r *inspect.Explanation) [][]string {
	rows := [][]string{{"Its workflows", r.HistoryURL}}
	for _, o := range r.Origins() {
		if !slices.ContainsFunc(rows, func(row []string) bool { return row[1] == o.URL }) {
			rows = append(rows, []string{o.String(), o.URL})
		}
	}
	return append(rows, []string{"Compare with JOOR", compareCommand(r.Account, r.ProductID)})
}
