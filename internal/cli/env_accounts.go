package cli

import (
	"context"

	"joorsync/internal/accounts"
	"joorsync/internal/config"
	"joorsync/internal/store"
)

// accounts reads every account. The result is a config.Accounts.
func (e *env) accounts(ctx context.Context, mirror *store.Store) (*accounts.Snapshot, error) {
	vault, err := accounts.NewVault(mirror, e.settings)
	if err != nil {
		return nil, err
	}
	return vault.Load(ctx)
}

// account reads one account, and fails clearly if there is none of that name.
func (e *env) account(ctx context.Context, mirror *store.Store, name string) (config.Account, error) {
	all, err := e.accounts(ctx, mirror)
	if err != nil {
		return config.Account{}, err
	}
	return all.Account(name)
}

// vault connects to the mirror, for a command that changes accounts.
func (e *env) vault(ctx context.Context) (*accounts.Vault, *store.Store, error) {
	mirror, err := e.mirror(ctx)
	if err != nil {
		return nil, nil, err
	}
	vault, err := accounts.NewVault(mirror, e.settings)
	return vault, mirror, err
}
