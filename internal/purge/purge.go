// Package purge erases what a removed account has left in the mirror, the inbox and Temporal.
// It keeps no record of its progress, so a purge that was interrupted is simply run again.
package purge

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"joorsync/internal/starter"
	"joorsync/internal/store/inbox"
	"joorsync/internal/store/mirror"
)

// passPause lets a write that was under way during one pass land before the next.
const passPause = 3 * time.Second

// Options says which account to purge, and where its content can be.
type Options struct {
	Account    string
	Mirror     *mirror.Store
	Inbox      *inbox.Store
	Temporal   *starter.Starter
	CaptureDir string        // empty if there is none
	DropTime   time.Duration // how long a running process may go on serving a removed account
	Patience   time.Duration // how long to go on without progress; 0 for five minutes
	Progress   func(step string, done, total int)
}

// Purge is the purge of one account, which must not be the default account.
type Purge struct {
	Options
	workflows *workflows
	unwritten error // why a product could not be deleted in the last pass
}

// New makes no call.
func New(o Options) *Purge {
	o.Patience = cmp.Or(o.Patience, 5*time.Minute)
	return &Purge{Options: o, workflows: &workflows{runs: o.Temporal.RunsOf(o.Account), asked: map[string]time.Time{}}}
}

// Run erases the content of an account that has been removed. Deliveries that were already accepted
// can write more meanwhile, so it makes passes until one that follows another finds nothing.
func (p *Purge) Run(ctx context.Context) error {
	if err := p.checkRemoved(ctx); err != nil {
		return err
	}
	if err := p.Mirror.Accounts.MarkPurged(ctx, p.Account); err != nil {
		return err
	}
	if err := p.wait(ctx, "Waiting for the running processes to drop the account", p.DropTime); err != nil {
		return err
	}
	least, leastAt := 0, time.Now()
	for first := true; ; first = false {
		found, err := p.pass(ctx)
		switch {
		case err != nil:
			return err
		case !first && found.total() == 0:
			return nil
		case first || found.total() < least:
			least, leastAt = found.total(), time.Now()
		case time.Since(leastAt) > p.Patience:
			return p.stuck(found)
		}
		step := "Looking for anything that arrived meanwhile"
		if found.Workflows > 0 {
			step = fmt.Sprintf("Waiting for Temporal to delete workflows (%d left)", found.Workflows)
		} else if p.unwritten != nil {
			step = "Trying again, as " + p.unwritten.Error()
		}
		if err := p.wait(ctx, step, passPause); err != nil {
			return err
		}
	}
}

// pass erases what it finds, and returns how much that was. It begins
// with the inbox and the workflows, since those write to the mirror.
func (p *Purge) pass(ctx context.Context) (found Content, err error) {
	if err := p.checkRemoved(ctx); err != nil {
		return found, err
	}
	if found, err = p.countRows(ctx); err != nil {
		return found, err
	}
	if err := p.Inbox.EraseRows(ctx, inbox.PurgedTables, p.Account, p.step(ctx, "Erasing rows of the inbox", found.InboxRows)); err != nil {
		return found, err
	}
	if found.Workflows, err = p.deleteWorkflows(ctx); err != nil {
		return found, err
	}
	if err := p.deleteProducts(ctx, found.LiveProducts); err != nil {
		return found, err
	}
	if err := p.awaitDestinations(ctx); err != nil {
		return found, err
	}
	erased := p.step(ctx, "Erasing rows of the mirror", found.LiveProducts+found.MirrorRows)
	if err := p.Mirror.EraseRows(ctx, mirror.PurgedTables, p.Account, erased); err != nil {
		return found, err
	}
	shared, err := p.Inbox.Forget(ctx, p.Account)
	if err != nil {
		return found, err
	}
	found.InboxRows += shared
	found.Captures, err = eraseCaptures(p.CaptureDir, p.Account)
	return found, err
}

func (p *Purge) deleteProducts(ctx context.Context, total int) error {
	p.unwritten = nil
	return p.Mirror.DeleteLive(ctx, p.Account, p.step(ctx, "Putting deletes in the feed", total), func(id string, cause error) {
		p.unwritten = fmt.Errorf("product %q cannot be deleted: %w", id, cause)
	})
}

// step returns the function to call after each batch of a step.
func (p *Purge) step(ctx context.Context, name string, total int) func(n int) error {
	done := 0
	return func(n int) error {
		if n == 0 {
			return nil
		}
		done += n
		p.Progress(name, done, max(done, total))
		return p.checkRemoved(ctx)
	}
}

// checkRemoved keeps a purge from erasing the content of a new account with the same name.
func (p *Purge) checkRemoved(ctx context.Context) error {
	exists, err := p.Mirror.Accounts.Exists(ctx, p.Account)
	if exists {
		return fmt.Errorf("account %s has been added again", p.Account)
	}
	return err
}

func (p *Purge) wait(ctx context.Context, step string, d time.Duration) error {
	p.Progress(step, 0, 0)
	return sleep(ctx, d)
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// stuck says why passes keep finding something.
func (p *Purge) stuck(found Content) error {
	switch {
	case p.unwritten != nil:
		return p.unwritten
	case found.Workflows > 0:
		return fmt.Errorf("%d workflows are still there: Temporal is slow to delete them, or an ingress that cannot read the mirror still serves the account", found.Workflows)
	}
	return fmt.Errorf("%d rows are still there: another transaction has locked them, or a process that cannot read the mirror still serves the account", found.total())
}
