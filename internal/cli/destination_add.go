package cli

import (
	"context"

	"joorsync/internal/accounts"
	"joorsync/internal/publish/manage"
	"joorsync/internal/store/mirror"
)

type destinationAddCmd struct {
	Name string `arg:"" help:"Up to 40 lower-case letters, digits, - and _."`
	definitionFlags
	forceKeyFlag
	JSON bool `help:"Print JSON."`
}

func (c destinationAddCmd) Run(ctx context.Context, mirror *mirror.Store, vault *accounts.Vault) error {
	url, definition, err := c.read(ctx)
	if err != nil {
		return err
	}
	in := manage.Input{Name: c.Name, URL: url, ForceKey: c.Force}
	if definition != nil {
		in.Definition = *definition
	}
	added, err := manage.Add(ctx, mirror, vault, in)
	if err != nil {
		return c.locate(c.allow(err))
	}
	if c.JSON {
		return printJSON(added)
	}
	printf("Added destination %s at %s.\n", added.Name, added.Address)
	printf("Its requests are signed with this secret, which is not shown again:\n\n%s\n\n", added.SigningSecret)
	return nil
}
