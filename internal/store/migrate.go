package store

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

//go:embed migrations inbox_migrations
var migrations embed.FS

// schema is one series of migrations. The two can share a database.
type schema struct{ name, setting, dir, versionTable string }

var (
	mirrorSchema = schema{"mirror", "DATABASE_URL", "migrations", "joor.mirror_migrations"}
	inboxSchema  = schema{"inbox", "INBOX_DATABASE_URL", "inbox_migrations", "joor.inbox_migrations"}
)

// ErrNewerSchema says that a later joorsync has migrated the database.
var ErrNewerSchema = errors.New("run the newer joorsync that migrated it, or restore a backup from before the upgrade")

// Migrate brings the tables up to date. Processes that call it together take turns.
func (d *database) Migrate(ctx context.Context) error {
	err := d.withMigrations(func(provider *goose.Provider) error {
		if behind, err := d.behind(ctx, provider); !behind {
			return err
		}
		// The lock has a connection of its own, so that a pool of one will do.
		cfg := d.pool.Config().ConnConfig
		preferPrimary(ctx, &cfg.Config)
		conn, err := pgx.ConnectConfig(ctx, cfg)
		if err != nil {
			return err
		}
		defer func() { _ = conn.Close(ctx) }()
		if err := lockMigrations(ctx, conn); err != nil {
			return err
		}
		// IF NOT EXISTS would need the right to create a schema even if it exists.
		const createSchema = `DO $$ BEGIN IF to_regnamespace('joor') IS NULL THEN CREATE SCHEMA joor; END IF; END $$`
		if _, err := d.pool.Exec(ctx, createSchema); err != nil {
			return err
		}
		if _, err := d.behind(ctx, provider); err != nil {
			return err
		}
		_, err = provider.Up(ctx)
		return err
	})
	if err != nil {
		return fmt.Errorf("migrate the %s (%s): %w", d.schema.name, d.schema.setting, err)
	}
	return nil
}

// lockMigrations takes a lock that lasts until conn is closed. It waits outside
// a transaction: behind a pooler, those who wait could otherwise take every
// connection to the server, and leave none for the one who migrates.
func lockMigrations(ctx context.Context, conn *pgx.Conn) error {
	for {
		locked, err := conn.Exec(ctx, `BEGIN; SELECT WHERE pg_try_advisory_xact_lock(hashtext('joor.migrations'))`)
		if err != nil || locked.RowsAffected() > 0 {
			return err
		}
		if _, err := conn.Exec(ctx, `ROLLBACK`); err != nil {
			return err
		}
		time.Sleep(50 * time.Millisecond)
	}
}

// CheckSchema confirms, without writing, that the tables are the ones this build expects.
func (d *database) CheckSchema(ctx context.Context) error {
	err := d.withMigrations(func(provider *goose.Provider) error {
		behind, err := d.behind(ctx, provider)
		if behind {
			return errors.New("its tables are missing or out of date: run joorsync migrate")
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("open the %s (%s): %w", d.schema.name, d.schema.setting, err)
	}
	return nil
}

// behind reports whether migrations are due. A database that is ahead is an error.
func (d *database) behind(ctx context.Context, provider *goose.Provider) (bool, error) {
	var have int64
	err := d.pool.QueryRow(ctx, `SELECT coalesce(max(version_id), 0) FROM `+d.schema.versionTable).Scan(&have)
	if hasCode(err, noPrivilege) {
		return false, fmt.Errorf("%w: %w", ErrNoRights, err)
	} else if err != nil && !hasCode(err, undefinedTable) {
		return false, err
	}
	sources := provider.ListSources()
	want := sources[len(sources)-1].Version
	if have > want {
		return false, fmt.Errorf("its schema is at version %d, and this build knows only %d: %w", have, want, ErrNewerSchema)
	}
	return have < want, nil
}

func (d *database) withMigrations(use func(*goose.Provider) error) error {
	files, err := fs.Sub(migrations, d.schema.dir)
	if err != nil {
		return err
	}
	db := stdlib.OpenDBFromPool(d.pool)
	defer func() { _ = db.Close() }()
	provider, err := goose.NewProvider(goose.DialectPostgres, db, files,
		goose.WithTableName(d.schema.versionTable), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	return use(provider)
}
