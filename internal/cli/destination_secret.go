package cli

import (
	"context"

	"joorsync/internal/accounts"
	"joorsync/internal/publish/manage"
	"joorsync/internal/store/mirror"
)

type destinationSecretCmd struct {
	Name string `arg:"" help:"The destination."`
	Key  string `arg:"" help:"url, signing_secret, or a name that auth uses."`
}

func (c destinationSecretCmd) Run(ctx context.Context, mirror *mirror.Store, vault *accounts.Vault) error {
	value, err := readSecret(ctx, c.Key+" for destination "+c.Name+" (not shown): ")
	if err == nil {
		err = manage.SetSecret(ctx, mirror, vault, c.Name, c.Key, value)
	}
	if err == nil {
		printf("Stored %s for destination %s.\n", c.Key, c.Name)
	}
	return err
}
