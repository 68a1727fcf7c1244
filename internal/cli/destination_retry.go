package cli

import (
	"context"
	"errors"
	"fmt"

	"joorsync/internal/publish/manage"
	"joorsync/internal/store/mirror"
)

type destinationRetryCmd struct {
	destinationArg
	ProductIDs []string `arg:"" optional:"" sep:"none" name:"product-id" help:"Only these products."`
	JSON       bool     `help:"Print JSON."`
}

func (c destinationRetryCmd) Run(ctx context.Context, mirror *mirror.Store) error {
	done, err := manage.Retry(ctx, mirror, c.Name, c.ProductIDs)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return printJSON(done)
	case done.Queued == 0:
		printf("No product has failed at destination %s. If it was waiting, the wait is over.\n", c.Name)
	default:
		printf("Queued what has failed at destination %s (products: %d), and ended any wait.\n", c.Name, done.Queued)
	}
	printWhatNext(done.State)
	return nil
}

type destinationResendCmd struct {
	destinationArg
	ProductIDs []string `arg:"" optional:"" sep:"none" name:"product-id" help:"Only these products."`
	Force      bool     `help:"Send the whole catalog even though the definition says start: now."`
	JSON       bool     `help:"Print JSON."`
}

func (destinationResendCmd) Help() string {
	return "Use it when the receiver has lost data. Each product is sent whole, as product.created, and each delete that it was sent is sent again."
}

func (c destinationResendCmd) Run(ctx context.Context, mirror *mirror.Store) error {
	done, err := manage.Resend(ctx, mirror, c.Name, c.ProductIDs, c.Force)
	switch {
	case errors.Is(err, manage.ErrStartsNow):
		return fmt.Errorf("%w: name some products, or add --force", err)
	case err != nil:
		return err
	case c.JSON:
		return printJSON(done)
	}
	printf("Queued for destination %s again (products: %d). Its filter still applies, and new changes go first.\n", c.Name, done.Queued)
	printWhatNext(done.State)
	return nil
}
