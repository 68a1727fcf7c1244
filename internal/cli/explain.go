package cli

import (
	"context"
	"errors"
	"fmt"

	"joorsync/internal/cli/shell"
	"joorsync/internal/config"
	"joorsync/internal/inspect"
	"joorsync/internal/inspect/problems"
	"joorsync/internal/store/mirror"
)

type explainCmd struct {
	ProductID string `arg:"" help:"JOOR's ID of the product."`
	accountFlag
	Part  string `default:"all" placeholder:"PART" enum:"all,core,images,colors,prices,collections" help:"Show one part, with its content: core, images, colors, prices or collections."`
	Limit int    `default:"20" help:"How many of the latest deliveries, repairs and decisions to list."`
	JSON  bool   `help:"Print JSON."`
}

func (explainCmd) Help() string {
	return "To find out why a price is wrong: joorsync explain PRODUCT --part prices. " +
		"It reads only the mirror, and exits with 1 if that has never seen the product."
}

func (c explainCmd) Validate() error {
	if c.ProductID == "" {
		return errors.New("give a product ID")
	}
	if c.Limit < 1 || c.Limit > 10_000 {
		return errors.New("--limit must be from 1 to 10000")
	}
	return config.CheckAccountName(c.Account)
}

func (c explainCmd) Run(ctx context.Context, e *env, mirror *mirror.Store) error {
	question := inspect.Question{Account: c.Account, ProductID: c.ProductID, Limit: c.Limit}
	if c.Part != "all" {
		question.Part = c.Part
	}
	found, err := inspect.Explain(ctx, mirror, e.loadAccounts, e.ui(), question)
	switch {
	case errors.Is(err, inspect.ErrNeverSeen):
		return fmt.Errorf("account %s has never seen product %q: check the ID and --account, or ask JOOR with: %s",
			c.Account, c.ProductID, compareCommand(c.Account, c.ProductID))
	case err != nil:
		return err
	case c.JSON:
		return printJSON(found)
	}
	printExplanation(found, question.Part != "")
	return nil
}

func compareCommand(account, productID string) string {
	return problems.Command(account, "reconcile") + " --dry-run --product=" + shell.Quote(productID)
}
