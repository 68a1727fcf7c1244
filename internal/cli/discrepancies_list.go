package cli

import (
	"context"
	"errors"
	"slices"
	"time"

	"joorsync/internal/config"
	"joorsync/internal/inspect"
	"joorsync/internal/reconcile"
	"joorsync/internal/store/mirror"
)

type listDiscrepanciesCmd struct {
	Account *string `placeholder:"NAME" help:"Those of this account, instead of every account's."`
	discrepancyFlags
	Dismissed bool `help:"Show the dismissed ones instead."`
	Limit     int  `default:"1000" help:"Show at most so many."`
}

func (c listDiscrepanciesCmd) Validate() error {
	if c.Limit < 1 {
		return errors.New("--limit must be 1 or more")
	}
	c.All = c.All || (c.Product == nil && c.Kind == nil)
	if c.Account == nil {
		return c.check(config.DefaultAccount) // the other flags are valid for all accounts or for none
	}
	return c.check(*c.Account)
}

func (c listDiscrepanciesCmd) Run(ctx context.Context, e *env, mirror *mirror.Store) error {
	accounts, err := e.accounts(ctx)
	if err != nil {
		return err
	}
	if c.Account != nil {
		if _, err := accounts.Account(*c.Account); err != nil { // a misspelt one would seem to have no discrepancies
			return err
		}
	}
	found, err := inspect.Discrepancies(ctx, mirror, c.choice(valueOf(c.Account)).Selection(c.Dismissed), c.Limit)
	if err != nil {
		return err
	}
	if len(found) == c.Limit {
		defer notef("These are the first %d. Raise --limit to see any others.\n", c.Limit)
	}
	switch {
	case c.JSON:
		return printJSON(found)
	case len(found) == 0:
		printf("No %s discrepancies.\n", openOrDismissed(c.Dismissed))
		return nil
	}
	// An account that was removed can still have discrepancies.
	ofRemovedAccount := func(d inspect.Discrepancy) bool { _, exists := accounts.Lookup(d.Account); return !exists }
	c.print(found, len(accounts.All()) > 1 || slices.ContainsFunc(found, ofRemovedAccount))
	return nil
}

func (c listDiscrepanciesCmd) print(found []inspect.Discrepancy, withAccount bool) {
	rows := table{{"ACCOUNT", "PRODUCT", "KIND", "PART", "OPENED", oursToTheirs}}
	if c.Dismissed {
		rows[0][4] = "DISMISSED"
	}
	for _, d := range found {
		when := d.OpenedAt.UTC().Format(time.RFC3339)
		if c.Dismissed {
			when = dismissal(d)
		}
		lines := reconcile.DescribeDifferences(d.Part, d.Differences, reconcile.FewDifferences)
		rows.addLines(lines, d.Account, d.ProductID, string(d.Kind), d.Part, when)
	}
	printTable(rows.withAccountsIf(withAccount))
}

// dismissal says when a discrepancy was dismissed, and by whom if that is known.
func dismissal(d inspect.Discrepancy) string {
	when := d.DismissedAt.UTC().Format(time.RFC3339)
	if d.DismissedBy == "" {
		return when
	}
	return when + " by " + d.DismissedBy
}
