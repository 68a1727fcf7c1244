// Package manage decides what the destination commands do, and returns that as values for
// a caller to present. It sends nothing: the workers notice what it has stored.
package manage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"joorsync/internal/accounts"
	"joorsync/internal/destination"
	"joorsync/internal/destination/sender"
	"joorsync/internal/redact"
	"joorsync/internal/store/mirror"
)

// DefinitionError is a mistake in a definition that was given. The caller knows where that came from.
type DefinitionError struct{ error }

func (e DefinitionError) Unwrap() error { return e.error }

// parse reads a definition that was given. A definition is stored and shown as it is, so its url may hold no secret.
func parse(text string) (*destination.Definition, error) {
	definition, err := destination.Parse(text)
	if err != nil {
		return nil, DefinitionError{err}
	}
	if mayHoldSecret(definition.URL) {
		return nil, DefinitionError{fmt.Errorf("its url may hold a secret (%s), and a definition is not encrypted: "+
			"take that line out, and give the URL on standard input with --url -", sender.Mask(definition.URL))}
	}
	return definition, nil
}

func mayHoldSecret(address string) bool {
	return address != "" && strings.Contains(sender.Mask(address), redact.Mark)
}

// chooseURL returns the URL that was given or else the definition's, which may be empty too.
func chooseURL(given string, definition *destination.Definition) (string, error) {
	if given == "" {
		return definition.URL, nil
	}
	if err := cmp.Or(accounts.CheckLine(destination.URLKey, given), destination.CheckURL(given)); err != nil {
		return "", err
	}
	if definition.URL != "" && definition.URL != given {
		return "", errors.New("the definition has another url: change it there, or take that line out")
	}
	return given, nil
}

// chooseAccounts returns the accounts that a definition is for, sorted, or nil for all. had is
// those that the destination has been for, which may have been removed since, or nil.
func chooseAccounts(ctx context.Context, mirror *mirror.Store, definition *destination.Definition, had []string) ([]string, error) {
	if definition.AllAccounts {
		return nil, nil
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
		if !slices.Contains(existing, name) && !slices.Contains(had, name) {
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
