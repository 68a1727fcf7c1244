package cli

import (
	"context"

	"joorsync/internal/store/inbox"
	"joorsync/internal/store/mirror"
)

type migrateCmd struct{}

func (migrateCmd) Help() string {
	return "It migrates DATABASE_URL and INBOX_DATABASE_URL. It is safe to run twice, and beside running processes."
}

func (migrateCmd) Run(ctx context.Context, e *env) error {
	mirror, err := open(e, mirror.Open, e.settings.DatabaseURL)
	if err != nil {
		return err
	}
	inbox, err := open(e, inbox.Open, e.settings.InboxDatabaseURL)
	if err != nil {
		return err
	}

	if err := mirror.Migrate(ctx); err != nil {
		return err
	}
	if err := mirror.Feed.CheckForRestore(ctx); err != nil { // it may just have been restored
		return err
	}
	if err := inbox.Migrate(ctx); err != nil {
		return err
	}
	printf("The mirror and the inbox are up to date.\n")
	return nil
}
