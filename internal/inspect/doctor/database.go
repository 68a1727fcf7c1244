package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"joorsync/internal/accounts"
	"joorsync/internal/config"
	"joorsync/internal/store"
	"joorsync/internal/store/inbox"
	"joorsync/internal/store/mirror"
)

// database is the mirror or the inbox.
type database interface {
	ServerTime(ctx context.Context) (time.Time, error)
	CheckSchema(ctx context.Context) error
	CheckWrite(ctx context.Context) error
	Close()
}

// mirror checks the mirror and what is stored there, and returns the accounts
// to check next. Without the mirror, that is the default one, from the environment.
func (d doctor) mirror(ctx context.Context) ([]Finding, []config.Account) {
	mirror, err := mirror.Open(d.Settings.DatabaseURL, 2)
	reached, readable := d.database(ctx, "mirror", "DATABASE_URL", mirror, err)
	defer release(mirror, err)

	findings := []Finding{reached}
	if readable {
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
		if !readable {
			return Finding{Status: Skipped, Detail: "needs the mirror; only the default account is checked, with the environment's values"}
		}
		stored, err := vault.Load(ctx)
		if err != nil {
			return failed(err, "Give DATABASE_URL the role that owns the schema joor.")
		}
		known = stored.Fixed
		return d.masterKey(stored)
	}))

	if readable {
		findings = append(findings, d.destinations(ctx, mirror)...)
	}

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
	inbox, err := inbox.Open(d.Settings.InboxDatabaseURL, 2)
	defer release(inbox, err)
	setting := "INBOX_DATABASE_URL"
	if d.Settings.InboxDatabaseURL == d.Settings.DatabaseURL {
		setting = "DATABASE_URL"
	}
	reached, _ := d.database(ctx, "inbox", setting, inbox, err)
	return []Finding{reached}
}

// release closes a database in the background, since closing a connection to a frozen server takes long.
func release(db database, openErr error) {
	if openErr == nil {
		go db.Close()
	}
}

// database checks that a database can be read, and then that it can be written.
func (d doctor) database(ctx context.Context, check, setting string, db database, openErr error) (f Finding, readable bool) {
	f = d.check(ctx, check, func(ctx context.Context) Finding {
		if openErr != nil {
			return failed(openErr, "Set "+setting+" to the URL of a PostgreSQL database.")
		}
		if _, err := db.ServerTime(ctx); err != nil {
			return databaseFailure(err, setting, "Start PostgreSQL, or correct the host, database, user and password in "+setting+".")
		}
		if err := db.CheckSchema(ctx); err != nil {
			return databaseFailure(err, setting, "Run joorsync migrate, as the role that owns the schema joor.")
		}
		readable = true
		if err := db.CheckWrite(ctx); err != nil {
			return databaseFailure(err, setting, "See PostgreSQL's log. A full disk, or a synchronous standby that is away, stops every write.")
		}
		return passed("%s takes a write, and its tables are up to date", setting)
	})
	return f, readable
}

// databaseFailure gives the remedy for a cause that is known, or else the usual one.
func databaseFailure(err error, setting, usual string) Finding {
	if unusable, ok := errors.AsType[*store.UnusableError](err); ok {
		return failed(fmt.Errorf("%s: %s", setting, unusable.Cause), unusable.Remedy)
	}
	switch {
	case errors.Is(err, store.ErrNewerSchema):
		return failed(err, "Upgrade this joorsync.")
	case errors.Is(err, store.ErrReadOnly):
		return failed(err, "Point "+setting+" at a primary that takes writes. Deliveries wait until then.")
	case errors.Is(err, store.ErrNoRights):
		return failed(err, "Give "+setting+" the role that owns the schema joor.")
	}
	return failed(err, usual)
}

func (d doctor) masterKey(stored *accounts.Snapshot) Finding {
	if lost := stored.SealedWith(accounts.UnknownKey); lost != nil {
		return failed(fmt.Errorf("cannot decrypt %s", strings.Join(lost, ", ")),
			"Set JOORSYNC_MASTER_KEY or JOORSYNC_MASTER_KEY_PREVIOUS to the key that they were stored under, or store them again with joorsync secret set or destination secret.")
	}
	if old := stored.SealedWith(accounts.PreviousKey); old != nil {
		return warned(fmt.Sprintf("%d of %d stored values still need JOORSYNC_MASTER_KEY_PREVIOUS", len(old), len(stored.Stored)),
			"Once every process has both keys, run joorsync secret reencrypt.")
	}
	if d.Settings.MasterKey == "" {
		return Finding{Status: Off, Detail: "nothing is stored, so none is needed", Remedy: "Set JOORSYNC_MASTER_KEY to use joorsync secret set or destination add."}
	}
	return passed("opens every stored value (%d)", len(stored.Stored))
}
