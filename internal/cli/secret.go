package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"joorsync/internal/accounts"
	"joorsync/internal/config"
)

type secretCmd struct {
	Set       secretSetCmd       `cmd:"" help:"Store a value, read from standard input, encrypted."`
	Unset     secretUnsetCmd     `cmd:"" help:"Delete a stored value."`
	List      secretListCmd      `cmd:"" help:"Show where each key's value comes from, never the value."`
	Reencrypt secretReencryptCmd `cmd:"" help:"Move every stored value, of destinations too, from JOORSYNC_MASTER_KEY_PREVIOUS to JOORSYNC_MASTER_KEY."`
}

// forceKeyFlag is the --force of the commands that store values.
type forceKeyFlag struct {
	Force bool `help:"Store even if JOORSYNC_MASTER_KEY opens none of the stored values, as when the old key is lost."`
}

// allow takes the result of checking the master key, and returns nil if values may be stored.
func (f forceKeyFlag) allow(checked error) error {
	switch {
	case !errors.Is(checked, accounts.ErrForeignKey):
		return checked
	case f.Force:
		return nil
	}
	return fmt.Errorf("%w: use the key that the running processes have, or --force if that key is lost", checked)
}

type secretSetCmd struct {
	accountFlag
	forceKeyFlag
	Key string `arg:"" help:"A key that joorsync secret list shows, such as JOOR_WEBHOOK_SECRET."`
	// Without this, the parser would quote a misplaced value in its error.
	Misplaced []string `arg:"" optional:"" passthrough:"" name:"nothing-else" help:"The value goes on standard input, never here."`
}

func (secretSetCmd) Help() string {
	return "Type the value at the prompt, which does not show it, or pipe it in:\n\n" +
		"  joorsync secret set --account acme JOOR_WEBHOOK_SECRET < secret.txt"
}

func (c secretSetCmd) Run(ctx context.Context, e *env) error {
	if len(c.Misplaced) > 0 {
		return errors.New("secret set takes --account, --force and one key. Give the value on standard input: a command line is visible to other users")
	}
	key, err := accounts.ParseKey(c.Key)
	if err != nil {
		return err
	}
	vault, err := e.vault(ctx)
	if err != nil {
		return err
	}
	if err := c.allow(vault.CheckWritable(ctx, c.Account)); err != nil {
		return err
	}
	value, err := readSecret(ctx, fmt.Sprintf("%s for account %s (not shown): ", key, c.Account))
	if err != nil {
		return err
	}
	if err := vault.Set(ctx, c.Account, key, value); err != nil {
		return err
	}
	printf("Stored %s for account %s. Running processes take it up within 10 s.\n", key, c.Account)
	noteStoredValue(e, c.Account, key, value)
	return nil
}

// noteStoredValue warns if a value that has just been stored may not have the effect that was meant.
func noteStoredValue(e *env, account string, key config.Key, value string) {
	noteQuotes(string(key), value)
	if config.Resolve(account, e.settings.Env, config.Values{key: value}).Source(key) == config.FromEnvironment {
		notef("The environment sets %s too, and for this key the environment wins. Remove it there to use the stored value.\n", key)
	} else if other := config.Resolve(account, e.settings.Env, nil).Get(key); other != "" && other != value {
		notef("The environment has another %s. Remove it there: a process that starts while the database is down uses it.\n", key)
	}
}

func noteQuotes(key, value string) {
	if _, quoted := config.Unquote(value); quoted {
		notef("%s has quotes around it, which were stored too. If they come from an environment file, store it again without them.\n", key)
	}
}

type secretUnsetCmd struct {
	accountFlag
	Key string `arg:"" help:"The key."`
}

func (c secretUnsetCmd) Run(ctx context.Context, e *env) error {
	key, err := accounts.ParseKey(c.Key)
	if err != nil {
		return err
	}
	vault, err := e.vault(ctx)
	if err != nil {
		return err
	}
	deleted, err := vault.Unset(ctx, c.Account, key)
	if err != nil {
		return err
	}
	account, err := e.account(ctx, c.Account)
	switch {
	case err != nil:
		return err
	case deleted:
		printf("Deleted the stored %s of account %s.\n", key, c.Account)
	default:
		printf("Account %s has no stored %s.\n", c.Account, key)
	}
	if account.Source(key) == config.FromEnvironment {
		notef("The environment's %s applies to this account.\n", key)
	}
	return nil
}

type secretReencryptCmd struct{}

func (secretReencryptCmd) Help() string {
	return "Restart every process with both keys first. It is safe to interrupt, and to run twice."
}

func (secretReencryptCmd) Run(ctx context.Context, vault *accounts.Vault) error {
	moved, err := vault.Reencrypt(ctx)
	if err != nil {
		return err
	}
	after, err := vault.Load(ctx)
	if err != nil {
		return err
	}
	printf("Re-encrypted %d of %d stored values.\n", moved, len(after.Stored))
	if lost := after.SealedWith(accounts.UnknownKey); lost != nil {
		return fmt.Errorf("neither master key opens %s: set JOORSYNC_MASTER_KEY_PREVIOUS to the key that does, or store them again", strings.Join(lost, ", "))
	}
	if late := after.SealedWith(accounts.PreviousKey); late != nil {
		return fmt.Errorf("%s: stored under the previous key meanwhile: run this again", strings.Join(late, ", "))
	}
	printf("All are under JOORSYNC_MASTER_KEY. JOORSYNC_MASTER_KEY_PREVIOUS can go.\n")
	return nil
}
