package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"joorsync/activities"
	"joorsync/internal/catalog"
	"joorsync/internal/config"
	"joorsync/internal/inspect"
	"joorsync/internal/replay"
	"joorsync/internal/store"
)

type deliveryCmd struct {
	DeliveryID string  `arg:"" help:"JOOR's ID of the delivery."`
	Account    *string `placeholder:"NAME" help:"Look in this account alone, which may be a removed one."`
	Body       bool    `xor:"output" help:"Print only its body, exactly as it was signed."`
	JSON       bool    `xor:"output" help:"Print JSON."`
}

func (deliveryCmd) Help() string {
	return "It looks for every account in the ledger, the inbox, Temporal and JOOR's record of failed attempts. " +
		"If one of them cannot be reached, it shows the others and exits with 1."
}

func (c deliveryCmd) Validate() error {
	if c.DeliveryID == "" {
		return errors.New("give a delivery ID")
	}
	if c.Account == nil {
		return nil
	}
	return config.CheckAccountName(*c.Account)
}

func (c deliveryCmd) Run(ctx context.Context, e *env) error {
	c.DeliveryID = catalog.CleanID(c.DeliveryID)
	accounts := []string{valueOf(c.Account)}
	if c.Account == nil {
		accounts = inspect.AccountNames(ctx, e)
	}
	if accounts == nil {
		notef("The accounts cannot be read, so this looks in the default account alone. --account names another.\n")
		accounts = []string{config.DefaultAccount}
	}
	if c.Body && len(accounts) == 1 {
		return c.printBody(ctx, e, accounts[0])
	}
	answers, unreachable := inspect.FindDelivery(ctx, e, e.ui(), accounts, c.DeliveryID)
	answer, err := c.choose(answers, unreachable)
	switch {
	case err != nil:
		return errors.Join(err, unreachable)
	case c.Body:
		return c.printBody(ctx, e, answer.Account)
	case c.JSON:
		return errors.Join(printJSON(answer), unreachable)
	}
	printDelivery(answer)
	return unreachable
}

// choose picks the account that has the delivery. Of several it takes the default account, and no other.
func (c deliveryCmd) choose(answers []*inspect.Delivery, unreachable error) (*inspect.Delivery, error) {
	found := slices.DeleteFunc(slices.Clone(answers), func(d *inspect.Delivery) bool { return !d.Found() })
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) == 0 && unreachable == nil:
		return nil, fmt.Errorf("there is no trace of delivery %q in the ledger, the inbox, Temporal or JOOR's failed attempts: check the ID and --account", c.DeliveryID)
	case len(found) == 0 && len(answers) == 1:
		return answers[0], nil
	case len(found) == 0:
		return nil, fmt.Errorf("no account has delivery %q in the places that could be asked", c.DeliveryID)
	}
	var names []string
	for _, d := range found {
		names = append(names, d.Account)
	}
	several := fmt.Sprintf("accounts %s each have a delivery %q: choose one with --account", strings.Join(names, ", "), c.DeliveryID)
	if i := slices.Index(names, config.DefaultAccount); i >= 0 {
		notef("This is the default account's, but %s.\n", several)
		return found[i], nil
	}
	return nil, errors.New(several)
}

func (c deliveryCmd) printBody(ctx context.Context, e *env, account string) (err error) {
	var places replay.Replayer
	if places.Mirror, err = e.Mirror(ctx); err != nil {
		return err
	}
	if places.Inbox, err = e.Inbox(ctx); err != nil {
		return err
	}
	delivery, err := activities.FindBody(ctx, places.Mirror, places.Inbox, account, c.DeliveryID)
	if errors.Is(err, store.ErrNotFound) { // only then is Temporal needed
		if places.Temporal, err = e.Temporal(ctx); err == nil {
			delivery, err = places.FromHistory(ctx, account, c.DeliveryID)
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
