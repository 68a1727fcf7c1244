package cli

import (
	"context"

	"joorsync/internal/accounts"
	"joorsync/internal/inspect"
	"joorsync/internal/store/mirror"
	"joorsync/internal/store/products"
)

type accountCmd struct {
	Add    accountAddCmd    `cmd:"" help:"Add an account, or update its settings from a file."`
	List   accountListCmd   `cmd:"" help:"List the accounts, and which features each has on."`
	Remove accountRemoveCmd `cmd:"" help:"Remove an account and its stored values. Its mirrored data stays."`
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

type accountRemoveCmd struct {
	Name string `arg:"" help:"The account."`
}

func (accountRemoveCmd) Help() string {
	return "Its route then answers 503, so end the subscription at JOOR first. " +
		"Its products, deliveries and changes stay in the mirror, and an account added under the same name takes them over."
}

func (c accountRemoveCmd) Run(ctx context.Context, vault *accounts.Vault, mirror *mirror.Store) error {
	if err := vault.Remove(ctx, c.Name); err != nil {
		return err
	}
	printf("Removed account %s and its stored values. Its route and schedules stop.\n", c.Name)
	count, err := mirror.Products.Count(ctx, c.Name)
	if count > 0 {
		printf("Its data stays in the mirror (products: %s), and is no longer kept up to date.\n", inspect.CountText(count, products.CountLimit))
	}
	return err
}
