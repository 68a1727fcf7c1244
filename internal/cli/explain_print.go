package cli

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"joorsync/internal/catalog/diff"
	"joorsync/internal/inspect"
	"joorsync/internal/reconcile"
)

// printExplanation shows content only for a single part, since all five would be too long to read.
func printExplanation(r *inspect.Explanation, withContent bool) {
	printTable(summaryRows(r))
	if len(r.Parts) > 0 {
		printf("\n")
		printTable(partRows(r))
		if part := r.Parts[0]; withContent && part.Content != nil {
			var rows table
			rows.addLines(orElse(contentLines(part.Content), "nothing"), "")
			printf("\nThe mirror holds\n")
			printTable(rows)
		}
	}

	printCopies(r.Destinations)

	describe := func(part string, differences []diff.Entry) []string {
		if withContent {
			return reconcile.DescribeDifferences(part, differences, len(differences))
		}
		return reconcile.DescribeDifferences(part, differences, reconcile.FewDifferences)
	}
	open := table{{"OPENED", "PART", "KIND", oursToTheirs}}
	for _, d := range r.Discrepancies {
		open.addLines(describe(d.Part, d.Differences), instant(d.OpenedAt), d.Part, string(d.Kind))
	}
	dismissed := table{{"DISMISSED", "PART", "KIND", oursToTheirs}}
	for _, d := range r.Dismissed {
		dismissed.addLines(describe(d.Part, d.Differences), dismissal(d), d.Part, string(d.Kind))
	}
	decisions := table{{"DECIDED", "PART", "KIND", "DECISION", "WORKFLOW"}}
	for _, d := range r.Decisions {
		decisions.add(instant(d.DecidedAt), d.Part, string(d.Kind), string(d.Decision)+" by "+d.By, d.WorkflowID)
	}
	repairs := table{{"REPAIRED", "PART", "WHAT CHANGED"}}
	for _, repair := range r.Repairs {
		lines := describe(repair.Part, repair.Differences)
		by := inspect.NewOrigin(repair.WorkflowID, repair.RepairedAt, true, repair.Accepted)
		repairs.addLines(append(lines, "by "+by.String()), instant(repair.RepairedAt), repair.Part)
	}
	deliveries := table{{"RECEIVED", "DELIVERY", "EVENT", "OUTCOME", "DETAIL"}}
	for _, d := range r.Deliveries {
		deliveries.addLines(resultLines(d.Result), instant(d.ReceivedAt), d.DeliveryID, d.Event, string(d.Outcome))
	}

	printSection("Open discrepancies: accept or dismiss them with joorsync discrepancies", open)
	printSection("Dismissed discrepancies: undo that with joorsync discrepancies reopen", dismissed)
	printSection("Decisions, newest first", decisions)
	printSection("Repairs, newest first", repairs)
	printSection("Deliveries, newest first", deliveries)
	if len(r.Deliveries) == 0 {
		printf("\nThe ledger has no delivery for it.\n")
	}
	if r.Truncated {
		printf("\nThere is more history: raise --limit.\n")
	}
	printf("\n")
	printTable(linkRows(r))
}

// contentLines gives a line to each entry of a list, or to each field of an object.
func contentLines(content json.RawMessage) (lines []string) {
	var (
		entries []json.RawMessage
		fields  map[string]json.RawMessage
	)
	if json.Unmarshal(content, &entries) != nil && json.Unmarshal(content, &fields) != nil {
		return []string{string(content)}
	}
	for _, entry := range entries {
		lines = append(lines, string(entry))
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		lines = append(lines, fmt.Sprintf("%q: %s", key, fields[key]))
	}
	return lines
}

// printSection prints nothing for a table that has only its header.
func printSection(title string, rows table) {
	if len(rows) > 1 {
		printf("\n%s\n", title)
		printTable(rows)
	}
}

func summaryRows(r *inspect.Explanation) table {
	rows := table{{"Product", r.ProductID + " (account " + r.Account + ")"}}
	switch r.State {
	case inspect.Live:
		rows.add("State", "live, at version "+instant(r.VersionAt))
		if t := r.Tombstone; t != nil {
			rows.add("Tombstone", fmt.Sprintf("deleted %s by %s, and came back since", instant(t.ArrivedAt), t))
		}
	case inspect.Deleted:
		rows.add("State", fmt.Sprintf("deleted %s by %s", instant(r.Tombstone.ArrivedAt), r.Tombstone))
	case inspect.Absent:
		rows.add("State", "not in the mirror: nothing has been applied to it")
	}
	if !r.InDoubtSince.IsZero() {
		rows.add("In doubt", "since "+instant(r.InDoubtSince)+": webhooks alone cannot settle it, so it waits for a re-walk")
	}
	for _, warning := range r.Warnings {
		rows.add("Warning", warning)
	}
	return rows
}

func partRows(r *inspect.Explanation) table {
	rows := table{{"PART", "VERSION", "ARRIVED", "SET BY"}}
	for _, p := range r.Parts {
		if p.SetBy == nil {
			rows.add(p.Part, "-", "-", "nothing yet")
			continue
		}
		setBy := p.SetBy.String()
		if p.ChangedBy != "" {
			setBy = "delivery " + p.ChangedBy + ", confirmed by " + setBy
		}
		if p.Hidden && r.State == inspect.Live {
			setBy += ", before the delete: reads as empty"
		}
		rows.add(p.Part, instant(p.VersionAt), instant(p.SetBy.ArrivedAt), setBy)
	}
	return rows
}

func linkRows(r *inspect.Explanation) table {
	rows := table{{"Its workflows", r.HistoryURL}}
	for _, o := range r.Origins() {
		if !slices.ContainsFunc(rows, func(row []string) bool { return row[1] == o.URL }) {
			rows.add(o.String(), o.URL)
		}
	}
	return append(rows, []string{"Compare with JOOR", compareCommand(r.Account, r.ProductID)})
}
