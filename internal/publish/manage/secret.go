package manage

import (
	"context"

	"joorsync/internal/accounts"
	"joorsync/internal/store/mirror"
)

// SetSecret stores one of a destination's secrets.
func SetSecret(ctx context.Context, mirror *mirror.Store, vault *accounts.Vault, name, key, value string) error {
	if err := accounts.CheckLine(key, value); err != nil {
		return err
	}
	sealed, err := vault.SealForDestination(name, map[string]string{key: value})
	if err != nil {
		return err
	}
	return mirror.Destinations.SetSecrets(ctx, name, sealed)
}
