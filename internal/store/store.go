// Package store connects to PostgreSQL and migrates it. The packages below it hold all of joorsync's
// SQL, one topic each. Package mirror opens those of the mirror, and package inbox opens the inbox.
package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
)

// CountLimit is where counts of deliveries stop, so that they cost the same on any mirror.
const CountLimit = 100_000

// How long things are kept. Products and tombstones are kept for ever.
const (
	BodyRetention   = 30 * 24 * time.Hour // raw bodies, finished inbox rows and joor.changes
	LedgerRetention = 90 * 24 * time.Hour // delivery IDs, their outcomes, and the bodies that failed
	// StoppedRetention is well short of LedgerRetention, so the ledger still knows whether a stopped run's delivery was applied.
	StoppedRetention = 60 * 24 * time.Hour
)

// DB is a pool of connections to the mirror or the inbox. It is safe for
// concurrent use, and returns all times in UTC.
type DB struct {
	*pgxpool.Pool
	connector *connector
	schema    Schema
	stepTime  time.Duration
}

// Open prepares at most conns connections, unless the URL sets pool_max_conns. It connects on first use.
func Open(schema Schema, url string, conns int32) (*DB, error) {
	if url == "" {
		return nil, errors.New("DATABASE_URL is not set: give it a PostgreSQL URL, such as postgres://joorsync@localhost/joorsync")
	}
	cfg, err := pgxpool.ParseConfig(url)
	if err != nil { // pgx's message quotes the URL, and cannot always find the password in a malformed one
		return nil, fmt.Errorf("%s is not a valid PostgreSQL URL, or names a file that cannot be read; "+
			"percent-encode any special characters in its password", schema.setting)
	}
	if !strings.Contains(url, "pool_max_conns") {
		cfg.MaxConns = conns
	}
	cfg.PingTimeout = time.Second
	conn := cfg.ConnConfig
	conn.ConnectTimeout = cmp.Or(conn.ConnectTimeout, 5*time.Second)
	conn.RuntimeParams["application_name"] = cmp.Or(conn.RuntimeParams["application_name"], "joorsync "+schema.name)
	db := &DB{connector: &connector{}, schema: schema, stepTime: 30 * time.Second}
	db.Pool, err = db.connector.newPool(cfg, schema.setting)
	return db, err
}

// WithTimeout limits one step in the path of a delivery, with more time if it writes
// large bodies. Without a limit, a connection that has gone silent would block for ever.
func (db *DB) WithTimeout(ctx context.Context, bodyBytes int) (context.Context, context.CancelFunc) {
	const perMiB = 4 * time.Second
	return context.WithTimeout(ctx, db.stepTime+time.Duration(bodyBytes>>20)*perMiB)
}

// ServerTime reads the database server's clock.
func (db *DB) ServerTime(ctx context.Context) (time.Time, error) {
	return Value[time.Time](db.Query(ctx, `SELECT clock_timestamp()`))
}

// ReadOnly reports whether the database refuses writes, as a standby does.
func (db *DB) ReadOnly(ctx context.Context) (bool, error) {
	return Value[bool](db.Query(ctx, `SELECT current_setting('transaction_read_only')::boolean`))
}

// DeleteOld deletes up to limit rows of a table whose column is before a time,
// and counts them. With a condition, it takes only rows that meet it.
func (db *DB) DeleteOld(ctx context.Context, table, column string, before time.Time, limit int, condition ...string) (int, error) {
	where := strings.Join(append(condition, column+` < $1`), ` AND `)
	n, err := Affected(db.Exec(ctx, `
		DELETE FROM `+table+` WHERE ctid = ANY (ARRAY(SELECT ctid FROM `+table+` WHERE `+where+` ORDER BY `+column+` LIMIT $2))`, before, limit))
	names := map[string]string{"joor.ledger": "the ledger", "joor.inbox": "the inbox"}
	return n, Wrap(err, "prune %s", cmp.Or(names[table], table))
}
