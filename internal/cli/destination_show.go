package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"joorsync/internal/inspect"
	"joorsync/internal/store/destinations"
	"joorsync/internal/store/mirror"
)

type destinationShowCmd struct {
	Name string `arg:"" help:"The destination."`
	All  bool   `help:"List every product that is set aside, and not only 10 for each of the 10 commonest answers."`
	JSON bool   `help:"Print JSON."`
}

func (destinationShowCmd) Help() string {
	return "It reads only the mirror, sends nothing, and needs no master key."
}

func (c destinationShowCmd) Run(ctx context.Context, e *env, mirror *mirror.Store) error {
	limit := 10
	if c.All {
		limit = 0
	}
	d, err := inspect.DescribeDestination(ctx, mirror, e.ui(), c.Name, limit)
	if err != nil {
		return err
	} else if c.JSON {
		return printJSON(d)
	}
	printTable(destinationDetailRows(d))
	printBlock("Definition", d.Definition)
	if d.Pause != nil && d.Pause.Answer != "" {
		printBlock("The answer that paused it", d.Pause.Answer)
	} else if d.Failure != nil {
		printBlock("The last answer", d.Failure.Answer)
	}
	printRefusals(d)
	return nil
}

func destinationDetailRows(d *inspect.DestinationDetail) (rows table) {
	rows.add("Destination", d.Name)
	rows.add("URL", d.Address)
	rows.add("Accounts", strings.Join(orElse(d.Accounts, "all"), ", "))
	rows.addLines(destinationStateLines(d.Destination), "State")
	rows.add("Holds", holdsText(d.Destination))
	waiting, taken := waitingText(d.Destination), "nothing yet"
	if d.Waiting > 0 {
		waiting += ", the first for " + roughly(d.Lag())
	}
	if !d.TakenAt.IsZero() {
		taken = ago(d.TakenAt)
	}
	rows.add("Waiting", waiting)
	rows.add("Set aside", fmt.Sprint(d.SetAside))
	rows.add("Last taken", taken)
	rows.add("Secrets", strings.Join(orElse(d.Secrets, "none"), ", "))
	if len(d.MissingSecrets) > 0 {
		rows.add("Missing secrets", strings.Join(d.MissingSecrets, ", "))
	}
	rows.add("Its workflow", d.WorkflowURL)
	return rows
}

var pauseCauses = map[inspect.PausedBy]string{
	inspect.ByPerson:   "by a person",
	inspect.ByReceiver: "since the receiver answered 410 Gone",
	inspect.ByRestore:  "since the mirror was restored, and may be a copy",
}

func destinationStateLines(d inspect.Destination) []string {
	switch {
	case d.Pause != nil:
		return []string{
			fmt.Sprintf("paused for %s, %s", roughly(time.Since(d.Pause.Since)), pauseCauses[d.Pause.By]),
			"to go on: joorsync destination resume " + d.Name,
		}
	case d.Failure != nil:
		return []string{
			fmt.Sprintf("failing for %s: %s", roughly(time.Since(d.Failure.Since)), d.Failure.Reason),
			"nothing is dropped, and " + nextTryText(d.Failure.NextTry),
		}
	case d.State == inspect.UpToDate && d.SetAside > 0:
		return []string{"up to date, but for what is set aside"}
	}
	return []string{stateText(d.State)}
}

func nextTryText(at time.Time) string {
	if wait := time.Until(at); wait >= time.Second {
		return "the next try is in " + roughly(wait)
	}
	return "the next try is due"
}

func printRefusals(d *inspect.DestinationDetail) {
	unlisted := d.SetAside
	for _, refusal := range d.Refusals {
		printRefusal(refusal, len(d.Accounts) != 1)
		unlisted -= len(refusal.Products)
	}
	if d.SetAside > 0 {
		printf("\nEach is tried again when it changes, now and then, and on: joorsync destination retry %s\n", d.Name)
	}
	if unlisted > 0 {
		printf("To list the other %d: joorsync destination show %s --all\n", unlisted, d.Name)
	}
}

func printRefusal(r destinations.Refusal, withAccounts bool) {
	printf("\n%d set aside: %s\n", r.Count, printable(r.Reason))
	rows := table{{"ACCOUNT", "PRODUCT", "SINCE", "NEXT TRY"}}
	for _, p := range r.Products {
		rows.add(p.Account, p.ProductID, localTime(p.SetAsideAt), localTime(p.NextTry))
	}
	rows = rows.withAccountsIf(withAccounts)
	for _, row := range rows {
		row[0] = "  " + row[0]
	}
	printTable(rows)
	printBlock("  The answer", r.Answer)
}

// printBlock prints text from outside under a title, unless it is empty. Each line is marked,
// so that none can pass for one of ours.
func printBlock(title, text string) {
	if text = strings.TrimRight(strings.ReplaceAll(text, "\r\n", "\n"), "\n"); text == "" {
		return
	}
	printf("\n%s\n", title)
	for line := range strings.SplitSeq(text, "\n") {
		printf("  | %s\n", line)
	}
}
