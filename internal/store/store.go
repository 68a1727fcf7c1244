// Package store holds all of joorsync's SQL and its migrations. Store is the
// mirror; Inbox is the queue in front of it, which may be in another database.
package store

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// ErrNotFound says that what was asked for is not stored.
var ErrNotFound = errors.New("not found")

// Store is the mirror's database. It is safe for concurrent use.
type Store struct {
	database
	lockedBefore sync.Map     // the keys of products that were locked when last tried
	checkedHead  atomic.Int64 // the furthest seq that CheckFeed has found
}

// Open prepares a pool of at most conns connections to the mirror, unless the
// URL sets pool_max_conns. It connects on first use.
func Open(url string, conns int32) (*Store, error) {
	db, err := openDatabase(mirrorSchema, url, conns)
	if err != nil {
		return nil, err
	}
	return &Store{database: db}, nil
}

// database is what the mirror and the inbox have in common.
type database struct {
	pool      *pgxpool.Pool
	connector *connector
	schema    schema
	patience  time.Duration // for one step in the path of a delivery
}

func openDatabase(s schema, url string, conns int32) (database, error) {
	if url == "" {
		return database{}, errors.New("DATABASE_URL is not set: give it a PostgreSQL URL, such as postgres://joorsync@localhost/joorsync")
	}
	cfg, err := pgxpool.ParseConfig(url)
	if err != nil { // pgx's message quotes the URL, and cannot always find the password in a malformed one
		return database{}, fmt.Errorf("%s is not a valid PostgreSQL URL, or names a file that cannot be read; "+
			"percent-encode any special characters in its password", s.setting)
	}
	if !strings.Contains(url, "pool_max_conns") {
		cfg.MaxConns = conns
	}
	if cfg.ConnConfig.ConnectTimeout == 0 {
		cfg.ConnConfig.ConnectTimeout = 5 * time.Second
	}
	cfg.PingTimeout = time.Second
	if cfg.ConnConfig.RuntimeParams["application_name"] == "" {
		cfg.ConnConfig.RuntimeParams["application_name"] = "joorsync " + s.name
	}
	c := &connector{}
	pool, err := c.newPool(cfg, s.setting)
	return database{pool: pool, connector: c, schema: s, patience: 30 * time.Second}, err
}

// step bounds one step that writes so many bytes of bodies. Nothing else tells
// a connection that has gone silent from a slow one.
func (d *database) step(ctx context.Context, bytes int) (context.Context, context.CancelFunc) {
	const perMiB = 4 * time.Second
	return context.WithTimeout(ctx, d.patience+time.Duration(bytes>>20)*perMiB)
}

// Ping checks that the database answers.
func (d *database) Ping(ctx context.Context) error { return d.pool.Ping(ctx) }

// Close waits for the queries in progress and closes the connections.
func (d *database) Close() { d.pool.Close() }

// The SQLSTATE codes and classes that the store acts on.
const (
	dataException   = "22"
	noSuchParent    = "23503"
	uniqueViolation = "23505"
	readOnly        = "25006"
	rolledBack      = "40" // a deadlock or a serialization failure
	noPrivilege     = "42501"
	undefinedTable  = "42P01"
	limitExceeded   = "54"
	lockTimedOut    = "55P03"
)

// hasCode reports whether PostgreSQL raised err with one of the codes or classes.
func hasCode(err error, codes ...string) bool {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		for _, code := range codes {
			if strings.HasPrefix(pgErr.Code, code) {
				return true
			}
		}
	}
	return false
}
