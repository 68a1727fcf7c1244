// Package manage decides what the destination commands do, and returns that as values for
// a caller to present. It sends nothing: the workers notice what it has stored.
package manage

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"joorsync/internal/accounts"
	"joorsync/internal/destination"
	"joorsync/internal/store/destinations"
	"joorsync/internal/store/mirror"
)

// chooseAccounts returns the accounts that a definition is for, or nil for all. before is nil for a new
// destination. One that exists may go on naming an account that has been removed, and so keep its products.
func chooseAccounts(ctx context.Context, mirror *mirror.Store, definition *destination.Definition, before *destinations.Settings) ([]string, error) {
	switch {
	case definition.AllAccounts:
		return nil, nil
	case len(definition.Accounts) == 0 && before != nil:
		return before.Accounts, nil
	}
	rows, err := mirror.Accounts.All(ctx)
	if err != nil {
		return nil, err
	}
	existing := []string{}
	for _, row := range rows {
		existing = append(existing, row.Name)
	}
	if len(definition.Accounts) == 0 {
		return existing, nil
	}
	for _, name := range definition.Accounts {
		if !slices.Contains(existing, name) && (before == nil || !slices.Contains(before.Accounts, name)) {
			return nil, DefinitionError{fmt.Errorf("accounts: %w", accounts.NoSuchAccount(name))}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(definition.Accounts))), nil
}

// checkMasterKey fails if the workers probably could not read what the vault seals. With force, any master key will do.
func checkMasterKey(ctx context.Context, vault *accounts.Vault, force bool) error {
	if err := vault.CheckMasterKey(ctx); !force || !errors.Is(err, accounts.ErrForeignKey) {
		return err
	}
	return nil
}

// Coverage names the destinations that are for an account, and those that are not.
func Coverage(ctx context.Context, mirror *mirror.Store, account string) (covering, others []string, _ error) {
	all, err := mirror.Destinations.All(ctx)
	for _, d := range all {
		if d.Covers(account) {
			covering = append(covering, d.Name)
		} else {
			others = append(others, d.Name)
		}
	}
	return covering, others, err
}
