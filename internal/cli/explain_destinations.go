package cli

import "joorsync/internal/inspect"

func printCopies(copies []inspect.Copy) {
	rows := table{{"DESTINATION", "LAST TOOK IT", "STATE"}}
	for _, c := range copies {
		rows.add(c.Destination, instant(c.TakenAt), copyText(c))
	}
	printSection("Destinations", rows)
	for _, c := range copies {
		printBlock("The answer of "+c.Destination, c.Answer)
	}
}

var copyTexts = map[inspect.CopyState]string{
	inspect.CopyHeld:          "holds it, and nothing waits",
	inspect.CopyWaiting:       "waiting",
	inspect.CopySetAside:      "set aside",
	inspect.CopyDeleted:       "does not hold it, as the mirror does not",
	inspect.CopyFiltered:      "left out by its filter",
	inspect.CopyOtherAccounts: "left out, as it is not for this account",
	inspect.CopyUnchanged:     "not sent: it has start: now, and no change since was for it",
}

func copyText(c inspect.Copy) string {
	text := copyTexts[c.State]
	if !c.Since.IsZero() {
		text += " since " + instant(c.Since)
	}
	if c.Reason != "" {
		text += ": " + c.Reason
	}
	return text
}
