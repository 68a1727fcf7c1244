package cli

import (
	"joorsync/internal/accounts"
	"joorsync/internal/inspect"
)

type accountCmd struct {
	Add    accountAddCmd    `cmd:"" help:"Add an account, or update its settings from a file."`
	List   accountListCmd   `cmd:"" help:"List the accounts, and which features each has on."`
	Remove accountRemoveCmd `cmd:"" help:"Remove an account and its stored values. Its content stays, unless you purge it."`
}

type accountListCmd struct {
	JSON bool `help:"Print JSON."`
}

func (c accountListCmd) Run(e *env, all *accounts.Snapshot) error {
	summaries := inspect.AccountSummaries(all, e.settings.PublicURL)
	if c.JSON {
		return printJSON(summaries)
	}
	rows := table{{"ACCOUNT", "WEBHOOKS", "MONITORING", "EXPORT", "URL"}}
	for _, s := range summaries {
		rows.add(s.Name, string(s.Webhooks), string(s.Monitoring), string(s.Export), s.Webhook)
	}
	printTable(rows)
	return nil
}
