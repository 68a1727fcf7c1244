package store

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
)

// UnusableError says why a database cannot hold joorsync's data. Waiting will not help.
type UnusableError struct{ Cause, Remedy string }

func (e *UnusableError) Error() string { return e.Cause + ". " + e.Remedy }

// The errors of CheckWrite.
var (
	ErrReadOnly = errors.New("it is read-only")
	ErrNoRights = errors.New("its role lacks rights")
)

// session is what the server says about one connection.
type session struct {
	pid                      uint32
	standby, readOnly        bool
	encoding, clientEncoding string
	lacksLZ4                 bool // joorsync's tables use it, and the server was built without it
}

func describeSession(ctx context.Context, conn *pgx.Conn) (s session, err error) {
	// This mode prepares nothing, so it works before we know whether there is a pooler.
	err = conn.QueryRow(ctx, `
		SELECT pg_backend_pid(), pg_is_in_recovery(), current_setting('transaction_read_only')::boolean,
		       current_setting('server_encoding'), current_setting('client_encoding'),
		       NOT EXISTS (SELECT FROM pg_settings WHERE name = 'default_toast_compression' AND 'lz4' = ANY (enumvals))
		       AND EXISTS (SELECT FROM pg_class AS c JOIN pg_attribute ON attrelid = c.oid
		                   WHERE relnamespace = to_regnamespace('joor') AND attcompression = 'l')`,
		pgx.QueryExecModeExec).Scan(&s.pid, &s.standby, &s.readOnly, &s.encoding, &s.clientEncoding, &s.lacksLZ4)
	return s, err
}

// checkUsable runs for every connection, so nothing is ever written to a database that it refuses.
func (s session) checkUsable() error {
	const stored = `If it holds joorsync's data already, follow "A database that is refused" in docs/deploy.md.`
	switch {
	case s.encoding != "UTF8":
		return &UnusableError{"its encoding is " + s.encoding + ", which would garble or refuse some text",
			"Use a database made with CREATE DATABASE joorsync TEMPLATE template0 ENCODING 'UTF8' LOCALE 'C'. " + stored}
	case s.clientEncoding != "UTF8" && s.clientEncoding != "SQL_ASCII": // which converts nothing
		return &UnusableError{"its client_encoding is " + s.clientEncoding + ", which would garble text",
			"Set client_encoding=UTF8 in the URL. " + stored}
	case s.lacksLZ4:
		return &UnusableError{"its tables are compressed with lz4, which this build of PostgreSQL cannot read",
			"Run a build that has lz4, as Debian's does; joorsync-standalone takes the first on PATH. " +
				"To move the data to this build, dump it from such a one with pg_dump --no-toast-compression."}
	}
	return nil
}

// CheckWrite confirms that joorsync may use all of its tables, and commits a
// write. The write sets a row of the migrations' table to what it was, so it
// changes nothing and fires none of the catalog's triggers or constraints.
func (db *DB) CheckWrite(ctx context.Context) error {
	conn, err := db.Acquire(ctx)
	if err != nil {
		return err
	}
	defer conn.Release()
	switch s, err := describeSession(ctx, conn.Conn()); {
	case err != nil:
		return err
	case s.standby:
		return fmt.Errorf("%w: the server is a standby", ErrReadOnly)
	case s.readOnly:
		return fmt.Errorf("%w: default_transaction_read_only is on", ErrReadOnly)
	}

	lacking, err := Values[string](conn.Query(ctx, `
		SELECT string_agg(privilege, ', ') || ' on joor.' || relname
		FROM pg_class AS c, unnest(CASE relkind WHEN 'r' THEN '{SELECT,INSERT,UPDATE,DELETE}' WHEN 'v' THEN '{SELECT}'::text[] END) AS privilege
		WHERE relnamespace = 'joor'::regnamespace AND NOT has_table_privilege(c.oid, privilege)
		AND relowner = (SELECT relowner FROM pg_class WHERE oid = $1::text::regclass) -- others' tables are not joorsync's
		GROUP BY relname ORDER BY relname LIMIT 3`, db.schema.versionTable))
	if err != nil {
		return err
	} else if len(lacking) > 0 {
		return fmt.Errorf("%w, such as %s", ErrNoRights, strings.Join(lacking, "; "))
	}

	_, err = conn.Exec(ctx, `UPDATE `+db.schema.versionTable+` SET is_applied = is_applied WHERE version_id = 1`)
	return Wrap(err, "commit a write")
}
