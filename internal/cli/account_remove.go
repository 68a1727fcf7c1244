package cli

import (
	"context"
	"errors"
	"strings"

	"joorsync/internal/accounts"
	"joorsync/internal/inspect"
	"joorsync/internal/publish/manage"
	"joorsync/internal/store/mirror"
	"joorsync/internal/store/products"
)

type accountRemoveCmd struct {
	Name   string `arg:"" help:"The account."`
	Purge  bool   `help:"Also put a delete in the feed for each of its products, and erase its content. This cannot be undone."`
	Yes    bool   `help:"Purge without asking."`
	DryRun bool   `help:"Say what --purge would erase and send, and change nothing."`
}

func (accountRemoveCmd) Help() string {
	return "Its route then answers 503, so end the subscription at JOOR first. " +
		"Without --purge its content stays, and an account added under the same name takes it over. " +
		"A purge is safe to interrupt and to run again, and also works for an account that was removed earlier."
}

func (c accountRemoveCmd) Run(ctx context.Context, e *env, vault *accounts.Vault, mirror *mirror.Store) error {
	if c.Purge {
		return c.purge(ctx, e, vault, mirror)
	}
	if c.DryRun {
		return errors.New("--dry-run is for --purge")
	}
	if err := c.remove(ctx, vault); err != nil {
		return err
	}
	count, err := mirror.Products.Count(ctx, c.Name)
	if count == 0 {
		return err
	}
	printf("Its data stays in the mirror (products: %s), and is no longer kept up to date.\n", inspect.CountText(count, products.CountLimit))
	covering, _, err := manage.Coverage(ctx, mirror, c.Name)
	if covering != nil {
		printf("These destinations keep its products too, and are sent no deletes: %s.\n", strings.Join(covering, ", "))
	}
	printf("To erase it: joorsync account remove %s --purge\n", c.Name)
	return err
}

func (c accountRemoveCmd) remove(ctx context.Context, vault *accounts.Vault) error {
	err := vault.Remove(ctx, c.Name)
	if err == nil {
		printf("Removed account %s and its stored values. Its route and schedules stop.\n", c.Name)
	}
	return err
}
