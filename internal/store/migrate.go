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

// Schema is one series of migrations.
type Schema struct{ name, setting, dir, versionTable string }

// The schemas. They can share a database.
var (
	MirrorSchema = Schema{"mirror", "DATABASE_URL", "migrations", "joor.mirror_migrations"}
	InboxSchema  = Schema{"inbox", "INBOX_DATABASE_URL", "inbox_migrations", "joor.inbox_migrations"}
)

// ErrNewerSchema says that a later joorsync has migrated the database.
var ErrNewerSchema = errors.New("run the newer joorsync that migrated it, or restore a backup from before the upgrade")

// Migrate brings the tables up to date. Processes that call it together take turns.
func (db *DB) Migrate(ctx context.Context) error {
	return Wrap(db.migrate(ctx), "migrate the %s (%s)", db.schema.name, db.schema.setting)
}

func (db *DB) migrate(ctx context.Context) error {
	if behind, err := db.isBehind(ctx); !behind {
		return err
	}
	// The lock has a connection of its own, so that a pool of one will do.
	cfg := db.Config().ConnConfig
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
	if _, err := db.Exec(ctx, createSchema); err != nil {
		return err
	}
	if _, err := db.isBehind(ctx); err != nil { // a newer build may have held the lock
		return err
	}
	files, _ := fs.Sub(migrations, db.schema.dir) // fails only for a malformed path
	sqlDB := stdlib.OpenDBFromPool(db.Pool)
	defer sqlDB.Close()
	provider, err := goose.NewProvider(goose.DialectPostgres, sqlDB, files,
		goose.WithTableName(db.schema.versionTable), goose.WithDisableGlobalRegistry(true))
	if err == nil {
		_, err = provider.Up(ctx)
	}
	return err
}

// lockMigrations takes a lock that lasts until conn is closed. It waits
// outside a transaction: behind a pooler, waiting processes could otherwise
// use up the server's connections, and leave none for the migration.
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
func (db *DB) CheckSchema(ctx context.Context) error {
	behind, err := db.isBehind(ctx)
	if behind {
		err = errors.New("its tables are missing or out of date: run joorsync migrate")
	}
	return Wrap(err, "open the %s (%s)", db.schema.name, db.schema.setting)
}

// isBehind reports whether migrations are due. A database that is ahead is an error.
func (db *DB) isBehind(ctx context.Context) (bool, error) {
	var have int64
	err := db.QueryRow(ctx, `SELECT coalesce(max(version_id), 0) FROM `+db.schema.versionTable).Scan(&have)
	if HasCode(err, noPrivilege) {
		return false, fmt.Errorf("%w: %w", ErrNoRights, err)
	} else if err != nil && !HasCode(err, UndefinedTable) {
		return false, err
	}
	files, _ := migrations.ReadDir(db.schema.dir) // embedded, and sorted by name
	want, err := goose.NumericComponent(files[len(files)-1].Name())
	if have > want {
		return false, fmt.Errorf("its schema is at version %d, and this build knows only %d: %w", have, want, ErrNewerSchema)
	}
	return have < want, err
}
