package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"joorsync/internal/accounts"
	"joorsync/internal/config"
	"joorsync/internal/store"
)

// database is the mirror or the inbox.
type database interface {
	Ping(ctx context.Context) error
	CheckSchema(ctx context.Context) error
	Close()
}

// mirror checks the mirror and what is stored there, and returns the accounts
// to check next. Without the mirror, that is the default one, from the environment.
func (d doctor) mirror(ctx context.Context) ([]Finding, []config.Account) {
	mirror, err := store.Open(d.Settings.DatabaseURL, 2)
	reached := d.database(ctx, "mirror", "DATABASE_URL", mirror, err)
	defer release(mirror, err)

	findings := []Finding{reached}
	if reached.Status == OK {
		findings = append(findings, d.check(ctx, "clock", func(ctx context.Context) Finding {
			return d.compareClock(ctx, "PostgreSQL", mirror.ServerTime)
		}))
	} else {
		findings = append(findings, skipped("needs the mirror", "clock")...)
	}

	known := config.Fixed{config.Resolve(config.DefaultAccount, d.Settings.Env, nil)}
	findings = append(findings, d.check(ctx, "master_key", func(ctx context.Context) Finding {
		vault, err := accounts.NewVault(mirror, d.Settings)
		if err != nil {
			return failed(err, "Set it to the key that the stored values were encrypted with. joorsync does not start until then.")
		}
		if reached.Status != OK {
			return Finding{Status: Skipped, Detail: "needs the mirror; only the default account is checked, with the environment's values"}
		}
		stored, err := vault.Load(ctx)
		if err != nil {
			return failed(err, "Give DATABASE_URL the role that owns the schema joor.")
		}
		known = stored.Fixed
		return d.masterKey(stored)
	}))

	if d.Account == "" {
		return findings, known
	}
	if account, found := known.Lookup(d.Account); found {
		return findings, []config.Account{account}
	}
	unknown := failed(fmt.Errorf("found no account %q", d.Account), "Mend any failure above, and see joorsync account list.")
	return append(findings, unknown.as("account")), nil
}

func (d doctor) inbox(ctx context.Context) []Finding {
	if d.Settings.InboxDatabaseURL == "" {
		return skipped("needs DATABASE_URL or INBOX_DATABASE_URL", "inbox")
	}
	inbox, err := store.OpenInbox(d.Settings.InboxDatabaseURL, 2)
	defer release(inbox, err)
	if d.Settings.InboxDatabaseURL == d.Settings.DatabaseURL {
		return []Finding{d.database(ctx, "inbox", "DATABASE_URL", inbox, err)}
	}
	return []Finding{d.database(ctx, "inbox", "INBOX_DATABASE_URL", inbox, err)}
}

// release does not wait: closing a connection to a frozen server takes long.
func release(db database, openErr error) {
	if openErr == nil {
		go db.Close()
	}
}

func (d doctor) database(ctx context.Context, check, setting string, db database, openErr error) Finding {
	return d.check(ctx, check, func(ctx context.Context) Finding {
		if openErr != nil {
			return failed(openErr, "Set "+setting+" to the URL of a PostgreSQL database.")
		}
		if err := db.Ping(ctx); err != nil {
			return failed(err, "Start PostgreSQL, or correct the host, database, user and password in "+setting+".")
		}
		switch err := db.CheckSchema(ctx); {
		case errors.Is(err, store.ErrNewerSchema):
			return failed(err, "Upgrade this joorsync.")
		case err != nil:
			return failed(err, "Run joorsync migrate, as the role that owns the schema joor.")
		}
		return passed("%s answers, and its tables are up to date", setting)
	})
}

func (d doctor) masterKey(stored *accounts.Snapshot) Finding {
	if lost := stored.SealedWith(accounts.UnknownKey); lost != nil {
		return failed(fmt.Errorf("cannot decrypt %s", strings.Join(lost, ", ")),
			"Set JOORSYNC_MASTER_KEY or JOORSYNC_MASTER_KEY_PREVIOUS to the key that they were stored under, or store them again with joorsync secret set.")
	}
	if old := stored.SealedWith(accounts.PreviousKey); old != nil {
		return warned(fmt.Sprintf("%d of %d stored values still need JOORSYNC_MASTER_KEY_PREVIOUS", len(old), len(stored.Stored)),
			"Once every process has both keys, run joorsync secret reencrypt.")
	}
	if d.Settings.MasterKey == "" {
		return Finding{Status: Off, Detail: "nothing is stored, so none is needed", Remedy: "Set JOORSYNC_MASTER_KEY to use joorsync secret set."}
	}
	return passed("opens every stored value (%d)", len(stored.Stored))
}
