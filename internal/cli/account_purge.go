package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"joorsync/internal/accounts"
	"joorsync/internal/publish/manage"
	"joorsync/internal/purge"
	"joorsync/internal/reconcile"
	"joorsync/internal/store"
	"joorsync/internal/store/mirror"
)

func (c accountRemoveCmd) purge(ctx context.Context, e *env, vault *accounts.Vault, mirror *mirror.Store) error {
	if err := accounts.CheckRemovable(c.Name); err != nil {
		return err
	}
	if !c.Yes && !c.DryRun && !isTerminal(os.Stdin) {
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
	if err := printPurgeDeletes(ctx, mirror, c.Name, content); err != nil {
		return err
	}
	if c.DryRun {
		printf("This is a dry run, so nothing was changed.\n")
		return nil
	}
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

func printPurgeDeletes(ctx context.Context, mirror *mirror.Store, account string, content purge.Content) error {
	covering, _, err := manage.Coverage(ctx, mirror, account)
	if covering != nil && content.LiveProducts > 0 {
		printf("These destinations are sent a delete for each of its products that they hold: %s.\n", strings.Join(covering, ", "))
		printf("The purge waits for that, so it needs a running worker, and stops at one of them that is paused.\n")
	}
	return err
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
  - the copies that readers of the mirror and destinations have made
  - product IDs and receivers' answers in the histories of Publish workflows, until Temporal's retention ends
  - backups and write-ahead logs, and the space that PostgreSQL has yet to reuse
  - histories that Temporal has archived or exported, if that is turned on
  - logs, metrics, notices that were sent, and requests captured on other machines
`, account, store.BodyRetention.Hours()/24)
}
