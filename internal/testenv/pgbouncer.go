package testenv

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

// PgBouncer starts a PgBouncer in transaction mode in front of a database, and
// returns the URL that leads through it. It uses three connections to the server
// in turn, so code that relies on session state soon fails.
func PgBouncer(t testing.TB, databaseURL string) string {
	t.Helper()
	argv := []string{Tool(t, "pgbouncer", "/usr/sbin/pgbouncer")}
	if os.Geteuid() == 0 {
		argv = append(argv, "--user=nobody")
	}
	server, err := pgx.ParseConfig(databaseURL)
	require.NoError(t, err)
	address := FreeAddress(t)
	host, port, err := net.SplitHostPort(address)
	require.NoError(t, err)
	login := "user=" + server.User
	if server.Password != "" {
		login += " password='" + server.Password + "'"
	}
	settings := filepath.Join(t.TempDir(), "pgbouncer.ini")
	require.NoError(t, os.WriteFile(settings, fmt.Appendf(nil, `
[databases]
%s = host=%s port=%d %s
[pgbouncer]
listen_addr = %s
listen_port = %s
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 3
server_round_robin = 1
`, server.Database, server.Host, server.Port, login, host, port), 0o600))

	bouncer := NewProcess(t, Environ(), append(argv, settings)...)
	bouncer.Start()
	bouncer.AwaitLog("process up")
	return withHost(t, databaseURL, address)
}
