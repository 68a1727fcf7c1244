package cli

import (
	"context"

	"joorsync/internal/store"
)

type migrateCmd struct{}

func (migrateCmd) Help() string {
	return "It migrates DATABASE_URL and INBOX_DATABASE_URL. It is safe to run twice, and beside running processes."
}

func (migrateCmd) Run(ctx context.Context, e *env) error {
	mirror, err := store.Open(e.settings.DatabaseURL, 2)
	if err != nil {
		return err
	}
	defer mirror.Close()
	inbox, err := store.OpenInbox(e.settings.InboxDatabaseURL, 2)
	if err != nil {
		return err
	}
	defer inbox.Close()

	if err := mirror.Migrate(ctx); err != nil {
		return err
	}
	if err := inbox.Migrate(ctx); err != nil {
		return err
	}
	e.printf("The mirror and the inbox are up to date.\n")
	return nil
}
