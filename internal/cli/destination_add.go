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

func (destinationAddCmd) Help() string {
	return "With a URL alone, each change is one POST of JSON, signed as Standard Webhooks says. " +
		"A definition can filter, map and batch the changes, and log in: see docs/destinations.md.\n\n" +
		"  joorsync destination add pim --url https://pim.example.com/joor\n" +
		"  joorsync destination add chat --file slack.yaml --url - < slack-url.txt"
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
	printf("Added destination %s at %s, for %s.\n", added.Name, added.Address, accountsOf(added.State))
	printSigningSecret(added.SigningSecret)
	if added.StartNow {
		printf("It is sent what changes from now on.\n")
	} else {
		printf("It is sent the catalog (products queued: %d), and then each change.\n", added.Queued)
	}
	noteTrial(added.State, added.Warning)
	printWhatNext(added.State)
	return nil
}
