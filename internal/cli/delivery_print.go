package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"joorsync/internal/catalog"
	"joorsync/internal/cli/shell"
	"joorsync/internal/inspect"
	"joorsync/internal/inspect/problems"
	"joorsync/internal/store/deliveries"
	"joorsync/internal/store/inbox"
	"joorsync/internal/store/subscriptions"
)

func printDelivery(d *inspect.Delivery) {
	rows := table{{"Delivery", d.DeliveryID + " (account " + d.Account + ")"}, {"State", string(d.State) + ": " + d.State.Meaning()}}
	section := func(label, place string, lines []string, none string) {
		if slices.Contains(d.Unreachable, place) {
			none = "cannot be reached"
		}
		rows.addLines(orElse(lines, none), label)
	}
	if entry := d.Ledger; entry != nil {
		if entry.Event != "" {
			rows.add("Event", strings.TrimSpace(entry.Event+" "+entry.ProductID))
		}
		rows.addLines(resultLines(entry.Result), "Result")
	}
	for _, other := range d.Dropped {
		rows.add("Dropped", fmt.Sprintf("%s  %s %s, another event under this ID", instant(other.ReceivedAt), other.Event, other.ProductID))
	}
	section("Ledger", inspect.InMirror, ledgerLines(d.Ledger), "no entry")
	section("Inbox", inspect.InInbox, inboxLines(d.Inbox), "no entry")
	section("Workflow", inspect.InTemporal, workflowLines(d.Workflow), "none")
	section("At JOOR", inspect.InMirror, attemptLines(d.JOOR), "no failed attempt that we know of")
	if next := nextCommand(d); next != "" {
		rows.add("Next", next)
	}
	printTable(rows)
}

// nextCommand is the command that an operator would run next, if there is one.
func nextCommand(d *inspect.Delivery) string {
	switch {
	case d.State == inspect.DeliveryState(catalog.OutcomeFailed):
		return commandLine(d.Account, "delivery --body", d.DeliveryID)
	case d.State == inspect.Stopped, d.State == inspect.Unrecorded:
		return commandLine(d.Account, "replay", d.DeliveryID)
	case d.State == inspect.Expired:
		return "joorsync status, to see whether a reconciliation has covered it"
	case d.State == inspect.Pending, d.State == inspect.Retrying:
		return "joorsync doctor"
	case d.Ledger != nil && d.Ledger.ProductID != "":
		return commandLine(d.Account, "explain", d.Ledger.ProductID)
	}
	return ""
}

func ledgerLines(entry *deliveries.Entry) []string {
	if entry == nil {
		return nil
	}
	body := "its body has been pruned"
	if entry.BodyBytes != nil {
		body = fmt.Sprintf("body of %d bytes", *entry.BodyBytes)
	}
	took := entry.AppliedAt.Sub(entry.ReceivedAt).Round(time.Millisecond)
	return []string{fmt.Sprintf("received %s, recorded %s later; %s", instant(entry.ReceivedAt), took, body)}
}

func inboxLines(entry *inbox.Entry) []string {
	if entry == nil {
		return nil
	}
	progress := "waits to be applied"
	if entry.AppliedAt != nil {
		progress = "applied " + instant(*entry.AppliedAt)
		if !entry.WorkflowStarted {
			progress += ", waits for its workflow"
		}
	}
	return []string{"received " + instant(entry.ReceivedAt) + ", " + progress}
}

func workflowLines(w *inspect.Workflow) []string {
	if w == nil {
		return nil
	}
	lines := []string{w.Status + ", started " + instant(w.StartedAt)}
	if w.LastError != "" {
		lines = append(lines, fmt.Sprintf("on attempt %d, after: %s", w.Attempt, w.LastError))
	}
	return append(lines, w.URL)
}

func attemptLines(failed *subscriptions.FailedDelivery) (lines []string) {
	if failed == nil {
		return nil
	}
	for _, attempt := range failed.Attempts {
		line := attempt.Status + ", no HTTP status"
		if attempt.HTTPStatus != 0 {
			line = fmt.Sprintf("%s, HTTP %d", attempt.Status, attempt.HTTPStatus)
		}
		if !attempt.At.IsZero() {
			line = instant(attempt.At) + "  " + line
		}
		lines = append(lines, line)
	}
	return lines
}

// resultLines says what a delivery changed, and which parts were discarded and why.
func resultLines(r catalog.Result) (lines []string) {
	if r.Reason != "" {
		lines = append(lines, r.Reason)
	}
	if len(r.Applied) > 0 {
		lines = append(lines, "set "+strings.Join(r.Applied, ", "))
	}
	var parts []string // consecutive parts with the same reason share a line
	for i, d := range r.Discarded {
		parts = append(parts, d.Part)
		if i+1 == len(r.Discarded) || r.Discarded[i+1].Reason != d.Reason {
			lines, parts = append(lines, "discarded "+strings.Join(parts, ", ")+": "+d.Reason), nil
		}
	}
	if len(r.UnknownSections) > 0 {
		lines = append(lines, "unknown sections: "+strings.Join(r.UnknownSections, ", "))
	}
	if r.Unchecked {
		lines = append(lines, "a person may have typed it: its workflow's input had no checksum")
	}
	return append(lines, r.Warnings...)
}

// instant shows milliseconds, since the order of close arrivals matters.
func instant(t time.Time) string {
	if t.IsZero() {
		return "-"
	}
	return t.UTC().Format("2006-01-02T15:04:05.000Z")
}

// commandLine returns a command that is safe to paste into a shell, whatever the ID holds.
func commandLine(account, command, id string) string {
	line := problems.Command(account, command)
	if strings.HasPrefix(id, "-") {
		line += " --"
	}
	return line + " " + shell.Quote(id)
}
