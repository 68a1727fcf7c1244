package cli

import (
	"fmt"
	"slices"
	"strings"

	"joorsync/internal/config"
	"joorsync/internal/inspect"
	"joorsync/internal/inspect/problems"
	"joorsync/internal/store"
	"joorsync/internal/store/discrepancies"
)

// printAccountLines prints one line for each account.
func printAccountLines(accounts []inspect.Account, found []problems.Problem) {
	rows := table{{"ACCOUNT", "PROBLEMS", "SUBSCRIPTION", "EXPIRED", "RECONCILED", "DISCREPANCIES", "UNAPPLIED", "FEATURES OFF"}}
	for _, a := range accounts {
		own := slices.DeleteFunc(slices.Clone(found), func(p problems.Problem) bool { return p.Account != a.Name })
		expired := "-"
		if s := a.Subscription; s != nil && s.Expired24h != nil {
			expired = fmt.Sprint(*s.Expired24h)
		}
		unapplied := a.Unrepaired.Failed.Deliveries + a.Unrepaired.Stopped.Deliveries + a.Unrepaired.Dropped.Deliveries
		var off []string
		for _, feature := range a.FeaturesOff {
			off = append(off, feature.Feature)
		}
		rows.add(a.Name, fmt.Sprint(len(own)), subscriptionCell(a), expired, reconciledCell(a.Reconciliation),
			inspect.CountText(a.OpenDiscrepancies, discrepancies.CountLimit), inspect.CountText(unapplied, store.CountLimit),
			strings.Join(orElse(off, "none"), ", "))
	}
	printTable(rows)
	printf("For more on one: joorsync status --account NAME\n\n")
}

func subscriptionCell(a inspect.Account) string {
	switch s := a.Subscription; {
	case s != nil && s.StateSince != nil:
		return s.Status
	case a.Has(config.Monitoring):
		return "unknown"
	}
	return "-"
}

func reconciledCell(r inspect.Reconciliation) string {
	text := "never"
	if r.CompleteAt != nil {
		text = ago(*r.CompleteAt)
	}
	if r.Running {
		text += ", running"
	}
	return text
}
