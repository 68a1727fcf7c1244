package testenv

import (
	"context"
	"net/url"
	"os/exec"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

// Database returns the URL of a fresh, empty database, which is dropped when
// the test ends. The clauses are those of CREATE DATABASE.
func Database(t testing.TB, clauses ...string) string {
	t.Helper()
	server, err := sharedPostgres()
	require.NoError(t, err)
	name := freshName()
	require.NoError(t, execute(server, "CREATE DATABASE "+name+" "+strings.Join(clauses, " ")))
	t.Cleanup(func() { require.NoError(t, execute(server, "DROP DATABASE "+name+" WITH (FORCE)")) })
	u, err := url.Parse(server)
	require.NoError(t, err)
	u.Path = "/" + name
	return u.String()
}

func execute(server, sql string) error {
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	conn, err := pgx.Connect(ctx, server)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, sql)
	return err
}

// Shell runs a script that must succeed, with more settings as NAME=value. It is
// for running the pg_dump, pg_restore and psql commands that the docs give.
func Shell(t testing.TB, script string, env ...string) {
	t.Helper()
	for _, program := range []string{"pg_dump", "pg_restore", "psql"} {
		Tool(t, program)
	}
	cmd := exec.CommandContext(t.Context(), Tool(t, "bash"), "-e", "-o", "pipefail", "-c", script)
	cmd.Dir, cmd.Env = t.TempDir(), append(Environ(), env...)
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
}
