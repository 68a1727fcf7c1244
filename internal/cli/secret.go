package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"joorsync/internal/accounts"
	"joorsync/internal/config"
)

type secretCmd struct {
	Set       secretSetCmd       `cmd:"" help:"Store a value, read from standard input, encrypted."`
	Unset     secretUnsetCmd     `cmd:"" help:"Delete a stored value."`
	List      secretListCmd      `cmd:"" help:"Show where each key's value comes from, never the value."`
	Reencrypt secretReencryptCmd `cmd:"" help:"Move every stored value from JOORSYNC_MASTER_KEY_PREVIOUS to JOORSYNC_MASTER_KEY."`
}

type secretSetCmd struct {
	accountFlag
	Force bool   `help:"Store it even if JOORSYNC_MASTER_KEY opens none of the stored values, as when the old key is lost."`
	Key   string `arg:"" help:"A key that joorsync secret list shows, such as JOOR_WEBHOOK_SECRET."`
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
	switch err := vault.CheckWritable(ctx, c.Account); {
	case errors.Is(err, accounts.ErrForeignKey) && !c.Force:
		return fmt.Errorf("%w: use the key that the running processes have, or --force if that key is lost", err)
	case err != nil && !errors.Is(err, accounts.ErrForeignKey):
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

	if _, quoted := config.Unquote(value); quoted {
		notef("The value has quotes around it, which were stored too. If they come from an environment file, store it again without them.\n")
	}
	if config.Resolve(c.Account, e.settings.Env, config.Values{key: value}).Source(key) == config.FromEnvironment {
		notef("The environment sets %s too, and for this key the environment wins. Remove it there to use the stored value.\n", key)
	} else if other := config.Resolve(c.Account, e.settings.Env, nil).Get(key); other != "" && other != value {
		notef("The environment has another %s. Remove it there: a process that starts while the database is down uses it.\n", key)
	}
	return nil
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

type secretListCmd struct {
	accountFlag
	JSON bool `help:"Print JSON."`
}

func (secretListCmd) Help() string {
	return "It judges by its own environment, so run it with that of the running processes."
}

type secretSummary struct {
	Key       config.Key    `json:"key"`
	Source    config.Source `json:"source"`
	Owned     bool          `json:"account_owned"`
	StoredAt  time.Time     `json:"stored_at,omitzero"`
	MasterKey accounts.Seal `json:"master_key,omitempty"`
}

func (c secretListCmd) Run(all *accounts.Snapshot) error {
	account, err := all.Account(c.Account)
	if err != nil {
		return err
	}
	var summaries []secretSummary
	for _, entry := range config.Catalog {
		s := secretSummary{Key: entry.Key, Source: account.Source(entry.Key), Owned: entry.Owned}
		if i := slices.IndexFunc(all.Stored, func(s accounts.Stored) bool { return s.Account == c.Account && s.Key == entry.Key }); i >= 0 {
			s.StoredAt, s.MasterKey = all.Stored[i].SetAt, all.Stored[i].Seal
		}
		summaries = append(summaries, s)
	}
	if c.JSON {
		return printJSON(summaries)
	}
	rows := table{{"KEY", "SOURCE", "STORED AT", "MASTER KEY"}}
	for _, s := range summaries {
		storedAt := "-"
		if !s.StoredAt.IsZero() {
			storedAt = s.StoredAt.Format(time.RFC3339)
		}
		rows.add(string(s.Key), string(s.Source), storedAt, cmp.Or(string(s.MasterKey), "-"))
	}
	printTable(rows)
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
