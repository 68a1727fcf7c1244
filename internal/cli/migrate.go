package cli

import "context"

type migrateCmd struct{}

func (migrateCmd) Help() string {
	return "It migrates DATABASE_URL and INBOX_DATABASE_URL. It is safe to run twice, and beside running processes."
}

func (migrateCmd) Run(ctx context.Context, e *env) error {
	mirror, err := e.openMirror()
	if err != nil {
		return err
	}
	inbox, err := e.openInbox()
	if err != nil {
		return err
	}

	if err := mirror.Migrate(ctx); err != nil {
		return err
	}
	if err := mirror.CheckFeed(ctx); err != nil { // it may just have been restored
		return err
	}
	if err := inbox.Migrate(ctx); err != nil {
		return err
	}
	e.printf("The mirror and the inbox are up to date.\n")
	return nil
}
