package cli

import (
	"fmt"
	"strconv"
	"strings"

	"joorsync/internal/inspect/problems"
	"joorsync/internal/reconcile"
)

func printReconciled(r reconcile.Result) {
	if r.DryRun {
		printf("Dry run: nothing was changed.\n")
	}
	count := func(n int, examples ...string) string {
		const shown = 8
		if len(examples) == 0 {
			return strconv.Itoa(n)
		}
		list := strings.Join(examples[:min(len(examples), shown)], ", ")
		if n > shown {
			list += ", …"
		}
		return fmt.Sprintf("%d (%s)", n, list)
	}
	ending := []string{string(r.Ending)}
	if r.Ending == reconcile.Complete { // other endings are explained in the notes
		ending = append(ending, r.Evidence...)
	}
	var rows table
	rows.addLines(ending, "export")
	rows.add("read", count(r.Read))
	rows.add("unchanged", count(r.Unchanged))
	rows.add("repaired", count(r.Repaired, r.RepairedIDs...))
	rows.add("created", count(r.Created, r.CreatedIDs...))
	rows.add("outdated", count(r.Outdated))
	rows.add("discrepancies", count(r.Discrepancies, r.DiscrepancyIDs...))
	for _, kind := range reconcile.Kinds {
		if n := r.Kinds[kind]; n > 0 {
			rows.add("  "+string(kind), count(n))
		}
	}
	rows.add("dismissed", count(r.Dismissed))
	rows.add("bad", count(r.Bad))
	printTable(rows)
	if r.Examples != nil {
		printf("\nFor example\n")
		printExamples(r.Examples)
	}

	if len(r.BadRows)+len(r.Notes) > 0 || (r.Discrepancies > 0 && !r.DryRun) {
		printf("\n")
	}
	printBadRows(r.BadRows)
	for _, note := range r.Notes {
		printf("%s\n", printable(note))
	}
	if r.Discrepancies > 0 && !r.DryRun {
		printf("Next: %s\n", problems.Command(r.Account, "discrepancies list"))
	}
}

// oursToTheirs heads a column of differences, and says which way they read.
const oursToTheirs = "OURS → JOOR'S"

func printExamples(examples []reconcile.Example) {
	rows := table{{"PRODUCT", "KIND", "PART", oursToTheirs}}
	for _, example := range examples {
		rows.addLines(example.Differences, example.ProductID, example.Kind, example.Part)
	}
	printTable(rows)
}

func printBadRows(rows []reconcile.BadRow) {
	for _, bad := range rows {
		place := fmt.Sprintf("Row %d", bad.Position)
		if bad.Page > 0 {
			place += fmt.Sprintf(" of page %d", bad.Page)
		}
		if bad.Position == 0 {
			place = "Product " + bad.ProductID
		} else if bad.ProductID != "" {
			place += ", product " + bad.ProductID
		}
		printf("%s\n", printable(place+": "+bad.Reason))
	}
}
