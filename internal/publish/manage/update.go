package manage

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"joorsync/internal/accounts"
	"joorsync/internal/destination"
	"joorsync/internal/redact"
	"joorsync/internal/store/destinations"
	"joorsync/internal/store/mirror"
)

// Edit is a change to a destination.
type Edit struct {
	Name       string
	URL        string  // empty for the definition's, or else the one that it has
	Definition *string // replaces the whole definition; nil keeps it
	DryRun     bool
	Force      bool              // go on even if it deletes over a tenth of what the destination holds
	ForceKey   bool              // as in Input
	Progress   func(checked int) // may be nil
}

// Effect is what an update means for the products that a destination is up to date with.
type Effect string

// The effects.
const (
	Unchanged    Effect = "unchanged"     // the destination is as it was
	SettingsOnly Effect = "settings_only" // they are left alone
	JudgedAgain  Effect = "judged_again"  // each is sent only if it has begun or stopped to belong there
	SentAgain    Effect = "sent_again"
)

// Updated says what Update did, or would do.
type Updated struct {
	State
	Effect  Effect  `json:"effect"`
	Queued  int     `json:"queued"`             // 0 in a dry run
	NewHost string  `json:"new_host,omitempty"` // set if its credentials now go to another scheme, host or port
	Losses  *Losses `json:"losses,omitempty"`   // set if the filter or the accounts changed
	Warning string  `json:"warning,omitempty"`  // from trying the definition on real products
}

// Update changes a destination's definition, its URL or both. If that would delete too much, the error is a *Losses.
func Update(ctx context.Context, mirror *mirror.Store, vault *accounts.Vault, edit Edit) (Updated, error) {
	before, err := find(ctx, mirror, edit.Name)
	if err != nil {
		return Updated{}, err
	}
	u := &update{Edit: edit, mirror: mirror, vault: vault, before: before, after: before}
	if err := u.plan(ctx); err != nil {
		return Updated{}, err
	}
	done, err := u.describe(ctx)
	switch {
	case err != nil || done.Effect == Unchanged || edit.DryRun:
		return done, err
	case done.Losses.TooMany() && !edit.Force:
		return done, done.Losses
	}
	done.Queued, err = u.store(ctx)
	return done, err
}

type update struct {
	Edit
	mirror *mirror.Store
	vault  *accounts.Vault

	before, after destinations.Destination
	old, new      *destination.Definition // old is nil if it cannot be read
	newURL        destinations.Sealed     // nil if the URL stays
}

func (u *update) plan(ctx context.Context) (err error) {
	u.old, _ = definitionOf(u.before)
	if u.new, u.after.Definition, err = givenOrStored(u.Definition, u.before); err != nil {
		return err
	}
	u.after.StartNow = u.new.StartNow
	if u.after.Accounts, err = chooseAccounts(ctx, u.mirror, u.new, &u.before.Settings); err != nil {
		return err
	}
	return u.planURL(ctx)
}

// planURL needs the master key only if the URL may have changed.
func (u *update) planURL(ctx context.Context) error {
	address, err := chooseURL(u.URL, u.new)
	if err != nil || address == "" || (u.URL == "" && u.old != nil && address == u.old.URL) {
		return err
	}
	if err := checkMasterKey(ctx, u.vault, u.ForceKey); err != nil {
		return err
	}
	secrets, err := u.vault.DestinationSecrets(ctx, u.Name)
	if _, unreadable := errors.AsType[*accounts.UnreadableError](err); err != nil && !unreadable {
		return err
	}
	if secrets[destination.URLKey].Value == address {
		return nil
	}
	u.after.Address = redact.URL(address)
	u.newURL, err = u.vault.SealForDestination(u.Name, map[string]string{destination.URLKey: address})
	return err
}

func (u *update) sameProducts() bool {
	return u.old != nil && u.old.SameFilter(u.new) &&
		slices.Equal(u.before.Accounts, u.after.Accounts) && (u.before.Accounts == nil) == (u.after.Accounts == nil)
}

func (u *update) requeue() destinations.Requeue {
	switch {
	case u.newURL != nil || u.old == nil || !u.old.SameRequests(u.new) || (u.before.StartNow && !u.after.StartNow):
		return destinations.SendAgain
	case !u.sameProducts() || u.before.StartNow != u.after.StartNow:
		return destinations.JudgeAgain
	}
	return destinations.NoRequeue
}

func (u *update) effect() Effect {
	switch requeue := u.requeue(); {
	case requeue == destinations.SendAgain && !u.after.StartNow: // with start: now, the store sends nothing again
		return SentAgain
	case !u.sameProducts():
		return JudgedAgain
	case requeue != destinations.NoRequeue || u.before.Definition != u.after.Definition:
		return SettingsOnly
	}
	return Unchanged
}

func (u *update) describe(ctx context.Context) (done Updated, err error) {
	done.Effect = u.effect()
	if done.State, err = readState(ctx, u.mirror, u.after); err != nil || done.Effect == Unchanged {
		return done, err
	}
	if host := hostOf(u.after.Address); host != hostOf(u.before.Address) {
		done.NewHost = host
	}
	if u.Definition != nil {
		done.Warning, err = try(ctx, u.mirror, u.new, u.after.Settings)
	}
	if err == nil && !u.sameProducts() {
		done.Losses, err = countLosses(ctx, u.mirror, u.after, u.new, u.Progress)
	}
	return done, err
}

func hostOf(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return address
	}
	return u.Scheme + "://" + strings.ToLower(u.Host)
}

func (u *update) store(ctx context.Context) (queued int, _ error) {
	// Counting the losses takes a while, and the plan holds only for the destination that it was made for.
	now, err := u.mirror.Destinations.Get(ctx, u.Name)
	if err != nil {
		return 0, err
	} else if !now.EditedAt.Equal(u.before.EditedAt) {
		return 0, errors.New("another command has changed the destination meanwhile, so this one changed nothing: run it again")
	}
	return u.mirror.Destinations.Update(ctx, u.Name, u.after.Settings, u.newURL, u.requeue())
}
