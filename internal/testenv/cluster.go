package testenv

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"joorsync/internal/standalone/ports"
	"joorsync/internal/standalone/postgres"
)

// Cluster is a PostgreSQL of a test's own, with the databases mirror and inbox.
// The test may crash it, give it a streaming standby, and replace it.
type Cluster struct {
	t                testing.TB
	primary, standby *node
	service          *address // given to joorsync; a test can point it at the standby
	direct           *address // always leads to the primary
}

// node is one server of a cluster, or a backup that has not been started.
type node struct {
	*postgres.Server
	dir string
}

// NewCluster starts a primary alone.
func NewCluster(t testing.TB) *Cluster {
	t.Helper()
	c := &Cluster{t: t, primary: &node{dir: t.TempDir()}}
	c.start(c.primary)
	require.NoError(t, c.primary.CreateDatabases(t.Context(), "mirror", "inbox"))
	c.service, c.direct = newAddress(t, c.primary.host()), newAddress(t, c.primary.host())
	return c
}

func (n *node) host() string { return ports.Loopback(n.Port) }

// start starts a node, on the same port if it has run before.
func (c *Cluster) start(n *node) {
	c.t.Helper()
	options := postgres.Options{Dir: n.dir, Disposable: true}
	if n.Server != nil {
		options.Port = n.Port
	}
	server, err := postgres.Start(c.t.Context(), options)
	require.NoError(c.t, err)
	c.t.Cleanup(func() { _ = server.Stop() })
	n.Server = server
}

// URL returns a superuser's URL for joorsync to use. LeadToStandby and FailOver redirect it.
func (c *Cluster) URL(database string) string {
	return withHost(c.t, c.primary.URL(database), c.service.host)
}

// PrimaryURL is like URL, but always leads to the primary.
func (c *Cluster) PrimaryURL(database string) string {
	return withHost(c.t, c.primary.URL(database), c.direct.host)
}

// StandbyURL is like URL, for the present standby.
func (c *Cluster) StandbyURL(database string) string { return c.standby.URL(database) }

// Crash ends the primary so that its next start must recover.
func (c *Cluster) Crash() { require.NoError(c.t, c.primary.Crash()) }

// Restart starts the primary again, after a clean stop if it still runs.
func (c *Cluster) Restart() {
	c.t.Helper()
	require.NoError(c.t, c.primary.Stop())
	c.start(c.primary)
}

// Backup takes a physical backup. The function that it returns stops the
// primary, and starts the backup in its place as if after a crash.
func (c *Cluster) Backup() (restore func()) {
	c.t.Helper()
	backup := c.copyPrimary()
	return func() {
		require.NoError(c.t, c.primary.Stop())
		c.start(backup)
		c.replacePrimary(backup)
	}
}

func (c *Cluster) copyPrimary(flags ...string) *node {
	c.t.Helper()
	copied := &node{dir: c.t.TempDir()}
	flags = append(flags, "--dbname", c.primary.URL("postgres"), "--pgdata", filepath.Join(copied.dir, "data"), "--checkpoint=fast", "--no-sync")
	cmd := exec.CommandContext(c.t.Context(), Tool(c.t, "pg_basebackup"), flags...)
	cmd.Env = Environ()
	out, err := cmd.CombinedOutput()
	require.NoError(c.t, err, "%s", out)
	require.NoError(c.t, os.WriteFile(filepath.Join(copied.dir, filepath.Base(c.primary.PasswordFile())), []byte(c.primary.Password), 0o600))
	return copied
}

// AddStandby starts a streaming standby, and returns once it has caught up.
func (c *Cluster) AddStandby() {
	c.t.Helper()
	// The standby inherits this, and so reconnects soon after a crash of the primary.
	require.NoError(c.t, execute(c.primary.URL("postgres"), `ALTER SYSTEM SET wal_retrieve_retry_interval = '100ms'`))
	c.standby = c.copyPrimary("--write-recovery-conf", "--create-slot", "--slot=standby")
	c.start(c.standby)
	c.AwaitStandby()
}

// AwaitStandby waits until the standby streams, and shows all that is committed now.
func (c *Cluster) AwaitStandby() {
	c.t.Helper()
	conn, err := pgx.Connect(c.t.Context(), c.primary.URL("postgres"))
	require.NoError(c.t, err)
	defer conn.Close(c.t.Context())
	var committed string
	require.NoError(c.t, conn.QueryRow(c.t.Context(), `SELECT pg_current_wal_flush_lsn()::text`).Scan(&committed))
	Eventually(c.t, func() error {
		found, err := conn.Exec(c.t.Context(), `SELECT FROM pg_stat_replication WHERE state = 'streaming' AND replay_lsn >= $1::text::pg_lsn`, committed)
		if err == nil && found.RowsAffected() == 0 {
			return errors.New("the standby has not caught up")
		}
		return err
	})
}

// LeadToStandby ends the connections to the primary, and has URL lead to the standby.
func (c *Cluster) LeadToStandby() {
	c.t.Helper()
	c.service.target.Store(c.standby.host())
	require.NoError(c.t, execute(c.primary.URL("postgres"), `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name LIKE 'joorsync %'`))
}

// LeadToPrimary undoes LeadToStandby, but leaves the connections to the standby open.
func (c *Cluster) LeadToPrimary() { c.service.target.Store(c.primary.host()) }

// FailOver stops the primary and promotes the standby, which then has all that
// was committed: a primary that stops cleanly first sends the rest.
func (c *Cluster) FailOver() {
	c.t.Helper()
	c.AwaitStandby()
	require.NoError(c.t, c.primary.Stop())
	c.service.target.Store(c.standby.host()) // just before the promotion, as in a real failover
	c.promote()
}

// HoldStandbyBack stops the standby. The function that it returns crashes the primary
// and fails over to that standby, which loses whatever was committed in between.
func (c *Cluster) HoldStandbyBack() (failOver func()) {
	c.t.Helper()
	c.AwaitStandby()
	require.NoError(c.t, c.standby.Stop())
	return func() {
		c.Crash()
		c.start(c.standby)
		c.promote()
	}
}

func (c *Cluster) promote() {
	c.t.Helper()
	require.NoError(c.t, execute(c.standby.URL("postgres"), `SELECT pg_promote()`))
	c.replacePrimary(c.standby)
	c.standby = nil
}

func (c *Cluster) replacePrimary(next *node) {
	require.NoError(c.t, os.RemoveAll(c.primary.dir))
	c.primary = next
	c.direct.target.Store(next.host())
	c.LeadToPrimary()
}
