package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"joorsync/activities"
	"joorsync/internal/catalog"
	"joorsync/internal/config"
	"joorsync/internal/inspect"
	"joorsync/internal/replay"
	"joorsync/internal/store"
)

type deliveryCmd struct {
	DeliveryID string `arg:"" help:"JOOR's ID of the delivery."`
	accountFlag
	Body bool `xor:"output" help:"Print only its body, exactly as it was signed."`
	JSON bool `xor:"output" help:"Print JSON."`
}

func (deliveryCmd) Help() string {
	return "It looks in the ledger, the inbox, Temporal and JOOR's record of failed attempts. " +
		"If one of them cannot be reached, it shows the others and exits with 1."
}

func (c deliveryCmd) Validate() error {
	if c.DeliveryID == "" {
		return errors.New("give a delivery ID")
	}
	return config.CheckAccountName(c.Account)
}

func (c deliveryCmd) Run(ctx context.Context, e *env) error {
	c.DeliveryID = catalog.CleanID(c.DeliveryID)
	if c.Body {
		return c.printBody(ctx, e)
	}
	found, err := inspect.FindDelivery(ctx, e, e.ui(), c.Account, c.DeliveryID)
	if err == nil && found.State == inspect.Unknown {
		return fmt.Errorf("account %s has no trace of delivery %q in the ledger, the inbox, Temporal or JOOR's failed attempts: check the ID and --account",
			c.Account, c.DeliveryID)
	}
	if c.JSON {
		return errors.Join(printJSON(found), err)
	}
	printDelivery(found)
	return err
}

func (c deliveryCmd) printBody(ctx context.Context, e *env) (err error) {
	var places replay.Replayer
	if places.Mirror, err = e.Mirror(ctx); err != nil {
		return err
	}
	if places.Inbox, err = e.Inbox(ctx); err != nil {
		return err
	}
	delivery, err := activities.FindBody(ctx, places.Mirror, places.Inbox, c.Account, c.DeliveryID)
	if errors.Is(err, store.ErrNotFound) { // only then is Temporal needed
		if places.Temporal, err = e.Temporal(ctx); err == nil {
			delivery, err = places.FromHistory(ctx, c.Account, c.DeliveryID)
		}
	}
	if err != nil {
		return err
	}
	if isTerminal(os.Stdout) {
		printf("%s\n", delivery.Body)
		return nil
	}
	_, err = os.Stdout.Write(delivery.Body)
	return err
}
