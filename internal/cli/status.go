package cli

import (
	"context"
	"errors"
	"fmt"

	"go.temporal.io/sdk/client"

	"joorsync/internal/accounts"
	"joorsync/internal/inspect"
	"joorsync/internal/inspect/problems"
	"joorsync/internal/starter"
	"joorsync/internal/store/inbox"
	"joorsync/internal/store/mirror"
)

type statusCmd struct {
	Account *string `placeholder:"NAME" help:"Show this account in detail, with only its own, its destinations' and the deployment's problems."`
	Check   bool    `help:"Exit with 1 if there is any problem."`
	JSON    bool    `help:"Print JSON."`
}

func (statusCmd) Help() string {
	return "It shows what the mirror, the inbox and Temporal hold, and does not call JOOR. If one of them cannot be read, " +
		"it shows the rest and exits with 1. A problem gives 1 only with --check. Run it with the environment of the running processes."
}

func (c statusCmd) Run(ctx context.Context, e *env) error {
	if c.Account != nil && *c.Account == "" {
		return accounts.NoSuchAccount("")
	}
	sources, err := e.statusSources()
	if err != nil {
		return err
	}
	sources.Only = valueOf(c.Account)
	report := inspect.ReadStatus(ctx, sources)
	if report.Accounts != nil && len(report.Accounts) == 0 {
		return accounts.NoSuchAccount(sources.Only)
	}
	found := problems.List(report)
	if c.JSON {
		err = printJSON(struct {
			Problems []problems.Problem `json:"problems"`
			inspect.Status
		}{found, report})
	} else {
		printStatus(report, found, e.settings.CreditBudget)
	}
	if err == nil && c.Check && len(found) > 0 {
		err = errors.New(problems.Count(len(found)))
	}
	for _, b := range []struct{ name, cause string }{
		{"the mirror", report.Errors.Mirror}, {"the inbox", report.Errors.Inbox}, {"Temporal", report.Errors.Temporal},
	} {
		if b.cause != "" {
			err = errors.Join(err, fmt.Errorf("%s cannot be read: %s", b.name, b.cause))
		}
	}
	return err
}

// statusSources connects to nothing yet, since status must work while a back end is down.
func (e *env) statusSources() (s inspect.Sources, err error) {
	if e.mirror, err = open(e, mirror.Open, e.settings.DatabaseURL); err != nil {
		return s, err
	}
	s = inspect.Sources{Settings: e.settings, Mirror: e.mirror, Accounts: e.loadAccounts}
	if s.Inbox, err = open(e, inbox.Open, e.settings.InboxDatabaseURL); err != nil {
		return s, err
	}
	options, err := temporalOptions()
	if err != nil {
		return s, err
	}
	c, err := client.NewLazyClient(options)
	if err != nil {
		return s, fmt.Errorf("the TEMPORAL_ settings: %w", err)
	}
	e.closers = append(e.closers, c.Close)
	s.Temporal = starter.New(c, options.Namespace, noLog)
	return s, nil
}
