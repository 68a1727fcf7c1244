package workflows

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"joorsync/internal/catalog"
	"joorsync/internal/reconcile"
)

func (r *reconciliation) result() reconcile.Result {
	result := reconcile.Result{
		Account: r.in.Account, DryRun: r.in.DryRun, BeganAt: r.BeganAt,
		Ending: cmp.Or(r.Checked.Ending, reconcile.Unfinished), Evidence: r.Checked.Evidence,
		Pages: r.Evidence.Pages, Read: r.Checked.Read,
		NotCarried: r.Plan.NotCarried, Untrusted: r.Untrusted,
		AbsenceChecked: r.isWhole() && r.Failure == "", Notes: slices.Clone(r.Notes), Error: r.Failure,
	}
	result.Add(reconcile.Tally{Bad: r.Evidence.WithoutID, BadRows: r.Evidence.RowsWithoutID})
	if r.in.DryRun {
		result.Add(r.Plan.Total())
	} else {
		result.Add(r.Written.Tally)
		result.Add(r.Plan.NoWrite)
	}

	if !r.isWhole() && result.Evidence != nil {
		result.Notes = append(result.Notes, "No product is reported missing, because "+strings.Join(result.Evidence, ", and ")+".")
	}
	for part := range catalog.PartsNamed(r.Untrusted).All() {
		result.Notes = append(result.Notes, r.Plan.Trust.Explain(part))
	}
	if result.NotCarried != nil {
		result.Notes = append(result.Notes, "The export does not carry "+strings.Join(result.NotCarried, ", ")+
			". Ours is kept, and a lost change to it cannot be repaired.")
	}
	return result
}

// details tells the Temporal UI where the run stands, in Markdown.
func (r *reconciliation) details() string {
	lines := []string{
		"Now: " + string(r.Stage),
		fmt.Sprintf("Read: %s in %s", reconcile.Plural(r.Evidence.Rows, "row"), reconcile.Plural(r.Evidence.Pages, "page")),
	}
	if r.Checked.Ending != "" {
		lines = append(lines, fmt.Sprintf("Check: %s, because %s", r.Checked.Ending, strings.Join(r.Checked.Evidence, ", and ")))
	}
	if r.Plan.Products > 0 {
		lines = append(lines, "Plan: "+r.Plan.Total().String())
	}
	if r.Written.Products > 0 {
		lines = append(lines, fmt.Sprintf("Written: %d of %d products", r.Written.Products, r.Plan.Due))
	}
	for i, line := range lines {
		lines[i] = "- " + Markdown(line)
	}
	return strings.Join(lines, "\n")
}
