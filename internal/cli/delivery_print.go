package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"joorsync/internal/catalog"
	"joorsync/internal/cli/shell"
	"joorsync/internal/inspect/problems"
)

func (r *deliveryReport) print(e *env) {
	rows := [][]string{{"Delivery", r.DeliveryID + " (account " + r.Account + ")"}, {"State", r.verdict()}}
	section := func(label, place string, lines []string, none string) {
		if slices.Contains(r.Unreachable, place) {
			none = "cannot be reached"
		}
		if len(lines) == 0 {
			lines = []string{none}
		}
		rows = append(rows, labelled([]string{label}, lines)...)
	}
	if entry := r.Ledger; entry != nil {
		if entry.Event != "" {
			rows = append(rows, []string{"Event", strings.TrimSpace(entry.Event + " " + entry.ProductID)})
		}
		rows = append(rows, labelled([]string{"Result"}, resultLines(entry.Result))...)
	}
	for _, other := range r.Dropped {
		rows = append(rows, []string{"Dropped", fmt.Sprintf("%s  %s %s, another event under this ID", instant(other.ReceivedAt), other.Event, other.ProductID)})
	}
	section("Ledger", placeMirror, r.ledgerLines(), "no entry")
	section("Inbox", placeInbox, r.inboxLines(), "no entry")
	section("Workflow", placeTemporal, r.workflowLines(), "none")
	section("At JOOR", placeMirror, r.attemptLines(), "no failed attempt that we know of")
	if next := r.next(); next != "" {
		rows = append(rows, []string{"Next", next})
	}
	e.printTable(rows)
}

func (r *deliveryReport) verdict() string {
	meanings := map[deliveryState]string{
		deliveryState(catalog.OutcomeApplied):   "it changed the mirror",
		deliveryState(catalog.OutcomeUnchanged): "the mirror already said the same",
		deliveryState(catalog.OutcomeDiscarded): "the mirror held something newer",
		deliveryState(catalog.OutcomeIgnored):   "it is not about a product",
		deliveryState(catalog.OutcomeFailed):    "its body is kept, but cannot be applied",
		deliveryPending:                         "it is stored, and a worker has yet to apply it",
		deliveryStopped:                         "its workflow ended without applying it",
		deliveryUnrecorded:                      "it was applied once, but the ledger lacks it, as after a restore from backup",
		deliveryRetrying:                        "JOOR has tried, and we have not accepted it yet",
		deliveryExpired:                         "we never accepted it, and JOOR has given up",
		deliveryUnknown:                         "not every place could be asked",
	}
	return string(r.State) + ": " + meanings[r.State]
}

// next is the command that an operator would run next, if there is one.
func (r *deliveryReport) next() string {
	switch {
	case r.State == deliveryState(catalog.OutcomeFailed):
		return commandLine(r.Account, "delivery --body", r.DeliveryID)
	case r.State == deliveryStopped, r.State == deliveryUnrecorded:
		return commandLine(r.Account, "replay", r.DeliveryID)
	case r.State == deliveryExpired:
		return "joorsync status, to see whether a reconciliation has covered it"
	case r.State == deliveryPending, r.State == deliveryRetrying:
		return "joorsync doctor"
	case r.Ledger != nil && r.Ledger.ProductID != "":
		return commandLine(r.Account, "explain", r.Ledger.ProductID)
	}
	return ""
}

func (r *deliveryReport) ledgerLines() []string {
	entry := r.Ledger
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

func (r *deliveryReport) inboxLines() []string {
	entry := r.Inbox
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

func (r *deliveryReport) workflowLines() []string {
	w := r.Workflow
	if w == nil {
		return nil
	}
	lines := []string{w.Status + ", started " + instant(w.StartedAt)}
	if w.LastError != "" {
		lines = append(lines, fmt.Sprintf("on attempt %d, after: %s", w.Attempt, w.LastError))
	}
	return append(lines, w.URL)
}

func (r *deliveryReport) attemptLines() (lines []string) {
	if r.JOOR == nil {
		return nil
	}
	for _, attempt := range r.JOOR.Attempts {
		line := attempt.Status + ", no HTTP status"
		if attempt.HTTPStatus != 0 {
			line = attempt.Status + ", HTTP " + strconv.Itoa(attempt.HTTPStatus)
		}
		if !attempt.At.IsZero() {
			line = instant(attempt.At) + "  " + line
		}
		lines = append(lines, line)
	}
	return lines
}

// resultLines says what a delivery changed, and what of it lost and why.
func resultLines(r catalog.Result) (lines []string) {
	if r.Reason != "" {
		lines = append(lines, r.Reason)
	}
	if len(r.Applied) > 0 {
		lines = append(lines, "set "+strings.Join(r.Applied, ", "))
	}
	var parts []string // neighbours that lost for one reason share a line
	for i, d := range r.Discarded {
		if parts = append(parts, d.Part); i+1 == len(r.Discarded) || r.Discarded[i+1].Reason != d.Reason {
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

// labelled makes table rows of lines, of which only the first has the labels.
func labelled(labels, lines []string) (rows [][]string) {
	if len(lines) == 0 {
		lines = []string{"-"}
	}
	for _, line := range lines {
		rows, labels = append(rows, append(slices.Clone(labels), line)), make([]string, len(labels))
	}
	return rows
}

// instant shows milliseconds, since the order of close arrivals matters.
func instant(t time.Time) string {
	if t.IsZero() {
		return "-"
	}
	return t.UTC().Format("2006-01-02T15:04:05.000Z")
}

// commandLine is a command to paste into a shell, whatever JOOR put in the ID.
func commandLine(account, command, id string) string {
	line := problems.Command(account, command)
	if strings.HasPrefix(id, "-") {
		line += " --"
	}
	return line + " " + shell.Quote(id)
}
