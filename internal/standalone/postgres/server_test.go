package postgres

import (
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"joorsync/internal/standalone/child"
)

func mustStart(t *testing.T, o Options) *Server {
	t.Helper()
	s, err := Start(t.Context(), o)
	require.NoError(t, err)
	t.Cleanup(func() { _ = s.Stop() })
	return s
}

func query(t *testing.T, s *Server, sql string) (answer string) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), s.URL("postgres"))
	require.NoError(t, err)
	defer conn.Close(context.Background())
	require.NoError(t, conn.QueryRow(t.Context(), sql).Scan(&answer))
	return answer
}

// The steps share one directory, as creating one is slow.
func TestDataDirectory(t *testing.T) {
	t.Parallel()
	o := Options{Dir: filepath.Join(t.TempDir(), "it's a dir"), Disposable: true}
	first := mustStart(t, o)
	require.NoError(t, first.CreateDatabases(t.Context(), "kept", "kept"))
	require.NoError(t, first.Stop())
	pidFile := filepath.Join(first.dataDir(), "postmaster.pid")
	requireKept := func(t *testing.T, s *Server) {
		t.Helper()
		require.Equal(t, "kept", query(t, s, "SELECT datname::text FROM pg_database WHERE datname = 'kept'"))
	}

	t.Run("IsDurableAndOnLoopbackUnlessDisposable", func(t *testing.T) {
		s := mustStart(t, Options{Dir: o.Dir})
		requireKept(t, s)
		require.Equal(t, "on", query(t, s, "SHOW fsync"))
		require.Equal(t, "127.0.0.1", query(t, s, "SHOW listen_addresses"))
	})

	t.Run("NeedsItsPassword", func(t *testing.T) {
		s := mustStart(t, o)
		_, err := pgx.Connect(t.Context(), strings.Replace(s.URL("postgres"), s.Password, "other", 1))
		require.ErrorContains(t, err, "password authentication failed")
		info, err := os.Stat(s.PasswordFile())
		require.NoError(t, err)
		require.Equal(t, os.FileMode(0o600), info.Mode())
	})

	t.Run("ServesOneProcessAtATime", func(t *testing.T) {
		s := mustStart(t, o)
		_, err := Start(t.Context(), o)
		require.ErrorIs(t, err, ErrInUse)
		requireKept(t, s)
	})

	t.Run("RecoversFromACrash", func(t *testing.T) {
		s := mustStart(t, o)
		require.NoError(t, s.CreateDatabases(t.Context(), "late"))
		require.NoError(t, s.Crash())
		require.Equal(t, "late", query(t, mustStart(t, o), "SELECT datname::text FROM pg_database WHERE datname = 'late'"))
	})

	t.Run("ReplacesAServerWhoseParentDied", func(t *testing.T) {
		orphan := mustStart(t, o)
		require.NoError(t, orphan.lock.Close()) // as the parent's death would
		requireKept(t, mustStart(t, Options{Dir: o.Dir, Port: orphan.Port, Disposable: true}))
		require.NoError(t, orphan.process.Wait())
	})

	t.Run("SparesAProcessThatReusedTheServersID", func(t *testing.T) {
		s := mustStart(t, o)
		text, err := os.ReadFile(pidFile)
		require.NoError(t, err)
		require.NoError(t, s.Stop())
		owner, err := chooseOwner(s.dataDir())
		require.NoError(t, err)
		cmd := exec.Command("sleep", "600")
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: owner}
		bystander, err := child.Start(cmd)
		require.NoError(t, err)
		defer func() { _ = bystander.Stop(os.Kill) }()
		_, rest, _ := strings.Cut(string(text), "\n")
		require.NoError(t, os.WriteFile(pidFile, []byte(strconv.Itoa(bystander.Pid())+"\n"+rest), 0o644))

		requireKept(t, mustStart(t, o))
		require.False(t, bystander.Ended())
	})

	t.Run("ACopySparesTheOriginalsServer", func(t *testing.T) {
		original := mustStart(t, o)
		copied := Options{Dir: filepath.Join(t.TempDir(), "copy"), Disposable: true}
		require.NoError(t, exec.Command("cp", "-R", o.Dir, copied.Dir).Run())
		requireKept(t, mustStart(t, copied))
		requireKept(t, original)
	})

	t.Run("NamesATakenPort", func(t *testing.T) {
		taken, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		defer taken.Close()
		port := taken.Addr().(*net.TCPAddr).Port
		_, err = Start(t.Context(), Options{Dir: o.Dir, Port: port})
		require.ErrorContains(t, err, "port "+strconv.Itoa(port)+" is taken")
	})

	t.Run("IsNeverOpenedByAnotherMajorVersion", func(t *testing.T) {
		path := filepath.Join(first.dataDir(), "PG_VERSION")
		major, err := os.ReadFile(path)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(path, []byte("99\n"), 0o600))
		_, err = Start(t.Context(), o)
		require.ErrorContains(t, err, "PostgreSQL 99, which wrote the data")
		require.NoError(t, os.WriteFile(path, major, 0o600))
		requireKept(t, mustStart(t, o))
	})
}
