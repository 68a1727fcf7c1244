package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"joorsync/internal/accounts"
	"joorsync/internal/config"
	"joorsync/internal/inspect"
	"joorsync/internal/inspect/problems"
	"joorsync/internal/publish/manage"
	"joorsync/internal/store/mirror"
	"joorsync/internal/store/products"
)

type accountAddCmd struct {
	Name string  `arg:"" help:"Up to 40 lower-case letters, digits, - and _."`
	From *string `placeholder:"FILE.env" help:"Store the account's settings and secrets from this file, or from standard input for -."`
	forceKeyFlag
}

func (accountAddCmd) Help() string {
	return "The file has lines of NAME=value, as .env.example has. Either all of its values are stored, or none. " +
		"Run it again to update them:\n\n  joorsync account add acme --from acme.env"
}

func (c accountAddCmd) Run(ctx context.Context, e *env, vault *accounts.Vault, mirror *mirror.Store) error {
	if c.From != nil {
		return c.fromFile(ctx, e, vault, mirror)
	}
	added, err := vault.Add(ctx, c.Name)
	if err != nil {
		return err
	}
	if !added {
		printf("Account %s exists already.\n", c.Name)
		return nil
	}
	err = c.printAdded(ctx, e, mirror)
	printf("Next: joorsync account add %s --from FILE.env, or joorsync secret set --account %[1]s %s\n", c.Name, config.WebhookSecret)
	return err
}

func (c accountAddCmd) printAdded(ctx context.Context, e *env, mirror *mirror.Store) error {
	printf("Added account %s. Its webhook is %s\n", c.Name, inspect.WebhookURL(e.settings.PublicURL, c.Name))
	count, err := mirror.Products.Count(ctx, c.Name)
	if count > 0 {
		notef("It takes over what an earlier account of this name left in the mirror (products: %s).\n", inspect.CountText(count, products.CountLimit))
	}
	covering, others, coverageErr := manage.Coverage(ctx, mirror, c.Name)
	if covering != nil {
		printf("Its products go to these destinations: %s.\n", strings.Join(covering, ", "))
	}
	if others != nil {
		printf("Its products do not go to these destinations: %s. To change that, list it under accounts with joorsync destination update.\n", strings.Join(others, ", "))
	}
	return cmp.Or(err, coverageErr)
}

func (c accountAddCmd) fromFile(ctx context.Context, e *env, vault *accounts.Vault, mirror *mirror.Store) error {
	file, err := readEnvFile(*c.From)
	if err != nil {
		return fmt.Errorf("--from %s: nothing was stored:\n%w", *c.From, err)
	}
	if err := c.allow(vault.CheckMasterKey(ctx)); err != nil {
		return err
	}
	done, err := vault.Import(ctx, c.Name, file.Values)
	if err != nil {
		return err
	}
	if done.Added {
		err = c.printAdded(ctx, e, mirror)
	}
	if done.Changed == nil {
		printf("Account %s has these values already.\n", c.Name)
	} else {
		printf("Stored for account %s: %s. Running processes take that up within 10 s.\n", c.Name, config.KeyList(done.Changed))
	}
	if file.LeftOut != nil {
		printf("Left out, as they belong to the deployment and not to an account: %s.\n", strings.Join(file.LeftOut, ", "))
	}
	return cmp.Or(err, c.printOutcome(ctx, e, file))
}

// printOutcome says where the account differs from the file, and which features it now has.
func (c accountAddCmd) printOutcome(ctx context.Context, e *env, file accounts.EnvFile) error {
	account, err := e.account(ctx, c.Name)
	if err != nil {
		return err
	}
	for _, entry := range config.Catalog {
		if value, given := file.Values[entry.Key]; given && value != e.settings.Env[entry.Key] {
			noteStoredValue(e, c.Name, entry.Key, value)
		}
	}
	for _, key := range file.Empty {
		if account.Source(key) == config.FromStore {
			notef("%s is empty in the file, and its stored value stays. To delete it: %s %[1]s\n", key, problems.Command(c.Name, "secret unset"))
		}
	}
	var rows table
	for _, feature := range config.Features {
		state, err := "on", account.Require(feature)
		if off, isOff := errors.AsType[*config.OffError](err); isOff {
			state = "off, missing " + config.KeyList(off.Missing)
		} else if err != nil {
			state = err.Error()
		}
		rows.add("  "+inspect.FeatureNames[feature], state)
	}
	printTable(rows)
	printf("Next: joorsync doctor --account %s\n", c.Name)
	return nil
}

func readEnvFile(path string) (accounts.EnvFile, error) {
	if path == "-" {
		if isTerminal(os.Stdin) {
			return accounts.EnvFile{}, errors.New("a terminal would show the secrets: pipe the file in, or give its name")
		}
		return accounts.ReadEnvFile(os.Stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return accounts.EnvFile{}, err
	}
	defer file.Close()
	return accounts.ReadEnvFile(file)
}
