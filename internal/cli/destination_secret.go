package cli

import (
	"context"
	"errors"
	"fmt"

	"joorsync/internal/accounts"
	"joorsync/internal/destination"
	"joorsync/internal/publish/manage"
	"joorsync/internal/store/mirror"
)

type destinationSecretCmd struct {
	destinationArg
	Key   string `arg:"" help:"url, signing_secret, or a name that auth uses in the definition."`
	Unset bool   `help:"Delete the secret. The key previous_signing_secret ends a rotation early."`
	forceKeyFlag
	// Without this, the parser would quote a misplaced value in its error.
	Misplaced []string `arg:"" optional:"" passthrough:"" name:"nothing-else" help:"The value goes on standard input, never here."`
}

func (destinationSecretCmd) Help() string {
	return "Type the value at the prompt, which does not show it, or pipe it in:\n\n" +
		"  joorsync destination secret search api_key < key.txt"
}

func (c destinationSecretCmd) Run(ctx context.Context, mirror *mirror.Store, vault *accounts.Vault) error {
	if len(c.Misplaced) > 0 {
		return errors.New("destination secret takes a name, a key, --unset and --force. Give the value on standard input: a command line is visible to other users")
	}
	secret := manage.Secret{Name: c.Name, Key: c.Key, ForceKey: c.Force}
	if c.Unset {
		return unsetDestinationSecret(ctx, mirror, secret)
	}
	if err := manage.CheckSecret(ctx, mirror, vault, secret); err != nil {
		return c.allow(err)
	}
	value, err := readSecret(ctx, fmt.Sprintf("%s for destination %s (not shown): ", c.Key, c.Name))
	if err != nil {
		return err
	}
	updated, err := manage.SetSecret(ctx, mirror, vault, secret, value)
	switch {
	case err != nil:
		return err
	case c.Key == destination.URLKey:
		printUpdated(updated, false)
		return nil
	}
	printf("Stored %s for destination %s. It is used from the next request on.\n", c.Key, c.Name)
	noteQuotes(c.Key, value)
	printWhatNext(updated.State)
	return nil
}

func unsetDestinationSecret(ctx context.Context, mirror *mirror.Store, secret manage.Secret) error {
	state, deleted, err := manage.UnsetSecret(ctx, mirror, secret)
	switch {
	case err != nil:
		return err
	case deleted:
		printf("Deleted the secret %s of destination %s.\n", secret.Key, secret.Name)
	default:
		printf("Destination %s has no secret of that name.\n", secret.Name)
	}
	printWhatNext(state)
	return nil
}
