package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"
)

// readOnlyLifetime is how long a pool keeps a read-only connection. A new one may reach the primary.
const readOnlyLifetime = time.Second

// connector adapts a pool's connections to what is behind its address: a server
// or a pooler, a primary or a standby. That can change at any time.
type connector struct {
	pooler atomic.Bool  // the latest connection went through one
	seen   atomic.Int64 // the highest seq of joor.changes that has been read
}

// newPool returns a pool whose connections all come from c.
func (c *connector) newPool(cfg *pgxpool.Config, setting string) (*pgxpool.Pool, error) {
	conn := cfg.ConnConfig
	// These modes do not ask for a parameter's type, so they would send JSON as bytea.
	if mode := conn.DefaultQueryExecMode; mode == pgx.QueryExecModeExec || mode == pgx.QueryExecModeSimpleProtocol {
		return nil, fmt.Errorf("joorsync cannot write JSON in the query mode %q: remove default_query_exec_mode from %s; "+
			"a pooler such as PgBouncer needs no setting", mode, setting)
	}
	conn.DescriptionCacheCapacity = max(conn.DescriptionCacheCapacity, 512)

	closeIfFatal := conn.OnPgError
	conn.OnPgError = func(conn *pgconn.PgConn, err *pgconn.PgError) bool {
		if err.Code == readOnly {
			retireAfter(conn, 0)
		}
		return closeIfFatal(conn, err)
	}
	cfg.BeforeConnect, cfg.AfterConnect = c.beforeConnect, c.afterConnect
	cfg.PrepareConn, cfg.BeforeClose = c.checkBeforeUse, c.beforeClose
	return pgxpool.NewWithConfig(context.Background(), cfg)
}

func (c *connector) beforeConnect(ctx context.Context, cfg *pgx.ConnConfig) error {
	// A pooler may give the session to another client between requests. This is
	// the only usable mode that keeps nothing in the session.
	if c.pooler.Load() || cfg.StatementCacheCapacity == 0 {
		cfg.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	preferPrimary(ctx, &cfg.Config)
	return nil
}

// preferPrimary makes a URL with several hosts connect to one that can write, if
// there is one. pgx would take the first that answers.
func preferPrimary(ctx context.Context, cfg *pgconn.Config) {
	isAnother := func(f *pgconn.FallbackConfig) bool { return f.Host != cfg.Host || f.Port != cfg.Port }
	if cfg.ValidateConnect != nil || !slices.ContainsFunc(cfg.Fallbacks, isAnother) {
		return
	}
	cfg.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	if trial, err := pgconn.ConnectConfig(ctx, cfg); err == nil {
		_ = trial.Close(ctx)
	} else {
		cfg.ValidateConnect = nil
	}
}

func (c *connector) afterConnect(ctx context.Context, conn *pgx.Conn) error {
	conn.TypeMap().RegisterType(&pgtype.Type{Name: "timestamptz", OID: pgtype.TimestamptzOID, Codec: &pgtype.TimestamptzCodec{ScanLocation: time.UTC}})
	cfg := conn.Config()
	ctx, cancel := context.WithTimeout(ctx, cfg.ConnectTimeout)
	defer cancel()
	s, err := describeSession(ctx, conn)
	if err != nil {
		return err
	}
	if err := s.checkUsable(); err != nil {
		return err
	}
	// A pooler reports a process ID of its own at login, which differs from the server's.
	pooler := s.pid != conn.PgConn().PID()
	c.pooler.Store(pooler)
	switch {
	case pooler && cfg.DefaultQueryExecMode != pgx.QueryExecModeCacheDescribe:
		retireAfter(conn.PgConn(), 0) // a connection's mode is fixed, so the pool must make another
	case s.readOnly:
		retireAfter(conn.PgConn(), readOnlyLifetime)
		conn.PgConn().CustomData()[standbyKey] = s.standby
	}
	return nil
}

// The keys of a connection's custom data.
const (
	retireKey  = "retire at"
	standbyKey = "is a standby"
)

// ErrStandbyBehind says that a read would return older data than an earlier read did.
var ErrStandbyBehind = errors.New("the mirror's server is a standby that has not caught up with what was read before")

// retireAfter makes the pool stop handing out a connection after a while.
func retireAfter(conn *pgconn.PgConn, wait time.Duration) {
	conn.CustomData()[retireKey] = time.Now().Add(wait)
}

// checkBeforeUse refuses a retired connection, and a standby that is behind. That would give
// the old product to a reader who was just told of a change, and who will not ask again.
func (c *connector) checkBeforeUse(ctx context.Context, conn *pgx.Conn) (bool, error) {
	data := conn.PgConn().CustomData()
	if at, retiring := data[retireKey].(time.Time); retiring && !time.Now().Before(at) {
		return false, nil
	}
	if seen := c.seen.Load(); seen > 0 && data[standbyKey] == true {
		head, err := Value[int64](conn.Query(ctx, `SELECT seq FROM (`+SelectFeedHead+`) AS head`))
		if err == nil && head < seen {
			err = ErrStandbyBehind
		}
		return err == nil, err
	}
	return true, nil
}

// SelectFeedHead gives the place of the latest change in joor.changes.
const SelectFeedHead = `
	SELECT coalesce(c.seq, p.through) AS seq, c.changed_at FROM joor.changes_pruned AS p
	LEFT JOIN (SELECT seq, changed_at FROM joor.changes ORDER BY seq DESC LIMIT 1) AS c ON c.seq > p.through`

// NoteSeen makes the pool refuse any standby that lacks the change with this seq.
func (db *DB) NoteSeen(seq int64) {
	c := db.connector
	for seen := c.seen.Load(); seen < seq && !c.seen.CompareAndSwap(seen, seq); {
		seen = c.seen.Load()
	}
}

// beforeClose makes a pooler drop its own connection to a server that cannot write.
// A pooler does that when its client disconnects in the middle of a transaction.
func (c *connector) beforeClose(conn *pgx.Conn) {
	if _, retiring := conn.PgConn().CustomData()[retireKey]; !retiring || !c.pooler.Load() {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if _, err := conn.Exec(ctx, `BEGIN`); err != nil {
		return
	}
	if s, err := describeSession(ctx, conn); err == nil && !s.readOnly {
		_, _ = conn.Exec(ctx, `ROLLBACK`)
	}
}
