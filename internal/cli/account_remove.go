package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"joorsync/internal/accounts"
	"joorsync/internal/inspect"
	"joorsync/internal/purge"
	"joorsync/internal/reconcile"
	"joorsync/internal/store"
	"joorsync/internal/store/mirror"
	"joorsync/internal/store/products"
)

type accountRemoveCmd struct {
	Name  string `arg:"" help:"The account."`
	Purge bool   `help:"Also put a delete in the feed for each of its products, and erase its content. This cannot be undone."`
	Yes   bool   `help:"Purge without asking."`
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
	if err := c.remove(ctx, vault); err != nil {
		return err
	}
	count, err := mirror.Products.Count(ctx, c.Name)
	if count > 0 {
		printf("Its data stays in the mirror (products: %s), and is no longer kept up to date.\n", inspect.CountText(count, products.CountLimit))
		printf("To erase it: joorsync account remove %s --purge\n", c.Name)
	}
	return err
}

func (c accountRemoveCmd) remove(ctx context.Context, vault *accounts.Vault) error {
	err := vault.Remove(ctx, c.Name)
	if err == nil {
		printf("Removed account %s and its stored values. Its route and schedules stop.\n", c.Name)
	}
	return err
}

func (c accountRemoveCmd) purge(ctx context.Context, e *env, vault *accounts.Vault, mirror *mirror.Store) error {
	if err := accounts.CheckRemovable(c.Name); err != nil {
		return err
	}
	if !c.Yes && !isTerminal(os.Stdin) {
		return errors.New("--purge cannot be undone, and there is no terminal to ask at: add --yes")
	}
	meter := newMeter()
	defer meter.clear()
	job, err := c.newPurge(ctx, e, mirror, meter)
	if err != nil {
		return err
	}
	exists, err := mirror.Accounts.Exists(ctx, c.Name)
	if err != nil {
		return err
	}
	content, err := job.Count(ctx)
	if err != nil {
		return err
	}
	printPurgePlan(c.Name, exists, content)
	if !c.Yes {
		if err := confirmByName(ctx, c.Name); err != nil {
			return err
		}
	}
	if exists {
		if err := c.remove(ctx, vault); err != nil {
			return err
		}
	}
	if err := job.Run(ctx); ctx.Err() != nil {
		return errors.New("interrupted: run the same command again to finish the purge")
	} else if err != nil {
		return fmt.Errorf("the purge is not finished, and the same command takes it up again: %w", err)
	}
	meter.clear()
	printPurged(c.Name)
	return nil
}

func (c accountRemoveCmd) newPurge(ctx context.Context, e *env, mirror *mirror.Store, meter *meter) (_ *purge.Purge, err error) {
	o := purge.Options{Account: c.Name, Mirror: mirror, CaptureDir: e.settings.CaptureDir, DropTime: accounts.TakeUpTime}
	if o.Inbox, err = e.Inbox(ctx); err != nil {
		return nil, err
	}
	if o.Temporal, err = e.Temporal(ctx); err != nil {
		return nil, err
	}
	o.Progress = func(step string, done, total int) {
		if progress := (reconcile.Progress{Step: step, Done: done, Total: total}); done == total {
			meter.show(progress)
		} else {
			meter.showIfDue(progress)
		}
	}
	return purge.New(o), nil
}

func printPurgePlan(account string, exists bool, content purge.Content) {
	if exists {
		printf("This removes account %s and its stored values, and erases for good:\n", account)
	} else {
		printf("There is no account %s. This erases for good what one of that name has left:\n", account)
	}
	printTable(table{
		{"  Live products", fmt.Sprintf("%d, with their history; each gets a delete in the feed", content.LiveProducts)},
		{"  Other rows of the mirror", fmt.Sprint(content.MirrorRows)},
		{"  Rows of the inbox", fmt.Sprint(content.InboxRows)},
		{"  Workflows in Temporal", fmt.Sprint(content.Workflows)},
		{"  Captured requests", fmt.Sprint(content.Captures)},
	})
}

// confirmByName fails unless the person at the terminal types the account's name.
func confirmByName(ctx context.Context, account string) error {
	notef("Type the account's name to go on: ")
	typed := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		typed <- strings.TrimSpace(line)
	}()
	select {
	case name := <-typed:
		if name == account {
			return nil
		}
	case <-ctx.Done():
		notef("\n")
	}
	return errors.New("not confirmed, so nothing was changed")
}

func printPurged(account string) {
	printf(`Purged account %s. joorsync cannot erase:
  - its name, and its product IDs, which stay in the feed for %.0f days so that readers get the deletes
  - the copies that readers of the mirror have made
  - backups and write-ahead logs, and the space that PostgreSQL has yet to reuse
  - histories that Temporal has archived or exported, if that is turned on
  - logs, metrics, notices that were sent, and requests captured on other machines
`, account, store.BodyRetention.Hours()/24)
}
