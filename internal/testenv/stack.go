package testenv

import (
	"context"
	"errors"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"joorsync/internal/joorsim"
)

// Options turns on the optional parts of a Stack.
type Options struct {
	Env             map[string]string // more settings for every process and command; "" unsets one
	Proxies         bool              // joorsync reaches each back end through a Proxy
	PrivatePostgres bool              // the databases are in a server that the test may stop
	PgBouncer       bool              // joorsync reaches each database through a PgBouncer
	TemporalUI      bool              // Namespace.UIURL is set, even if the environment names a Temporal server
}

// Stack is a fresh mirror, inbox and namespace, on which a test runs joorsync
// with the simulator's signature settings. Its methods fail the test that made it.
type Stack struct {
	// The test's own connections to the back ends, which bypass the proxies.
	DatabaseURL, InboxURL string
	DB, InboxDB           *pgxpool.Pool
	Namespace             Namespace
	Temporal              client.Client

	// Set with Options.Proxies.
	MirrorProxy, InboxProxy, TemporalProxy *Proxy

	// Set with Options.PrivatePostgres.
	Cluster *Cluster

	t   testing.TB
	env []string
}

// NewStack starts no joorsync and migrates nothing: see Serve and Start.
func NewStack(t testing.TB, o Options) *Stack {
	t.Helper()
	s := &Stack{t: t, Namespace: newNamespace(t, o.TemporalUI)}
	s.Temporal = s.Namespace.Client(t)
	var mirror, inbox string
	if o.PrivatePostgres {
		s.Cluster = NewCluster(t)
		mirror, inbox = s.Cluster.URL("mirror"), s.Cluster.URL("inbox")
		s.DatabaseURL, s.InboxURL = s.Cluster.PrimaryURL("mirror"), s.Cluster.PrimaryURL("inbox")
	} else {
		mirror, inbox = Database(t), Database(t)
		s.DatabaseURL, s.InboxURL = mirror, inbox
	}
	s.DB, s.InboxDB = Pool(t, s.DatabaseURL), Pool(t, s.InboxURL)

	if o.PgBouncer {
		mirror, inbox = PgBouncer(t, mirror), PgBouncer(t, inbox)
	}
	temporal := s.Namespace.Address
	if o.Proxies {
		s.MirrorProxy, mirror = ProxyDatabase(t, mirror)
		s.InboxProxy, inbox = ProxyDatabase(t, inbox)
		s.TemporalProxy = NewProxy(t, temporal)
		temporal = s.TemporalProxy.Address
	}
	s.env = append(Environ(), "DATABASE_URL="+mirror, "INBOX_DATABASE_URL="+inbox,
		"TEMPORAL_ADDRESS="+temporal, "TEMPORAL_NAMESPACE="+s.Namespace.Name,
		"TEMPORAL_CONFIG_FILE="+t.TempDir()+"/none.toml") // in place of the developer's own
	s.env = append(s.env, SimulatorSettings(o.Env)...)
	return s
}

// SimulatorSettings returns the simulator's settings and then more, as NAME=value.
func SimulatorSettings(more map[string]string) (env []string) {
	for _, settings := range []map[string]string{joorsim.Env(), more} {
		for name, value := range settings {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// Pool returns a pool of connections, which is closed when the test ends.
func Pool(t testing.TB, url string) *pgxpool.Pool {
	t.Helper()
	pool, err := pgxpool.New(context.Background(), url)
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	return pool
}

// Serve migrates, so that the test can query at once, and starts joorsync serve.
func (s *Stack) Serve(env ...string) *Process {
	s.t.Helper()
	s.MustRun("migrate")
	return s.Start("serve", env...)
}

// Start starts joorsync serve, ingress or worker on free ports, with more
// settings as NAME=value, and returns once it listens.
func (s *Stack) Start(command string, env ...string) *Process {
	s.t.Helper()
	p := s.Process(command, env...)
	p.Start()
	return p
}

// Process is like Start but does not start the process, for a test that needs the URLs first.
func (s *Stack) Process(command string, env ...string) *Process {
	s.t.Helper()
	public, admin := FreeAddress(s.t), FreeAddress(s.t)
	listen := []string{"JOORSYNC_LISTEN=" + public, "JOORSYNC_ADMIN_LISTEN=" + admin}
	p := NewProcess(s.t, slices.Concat(s.env, listen, env), Binary(s.t, "joorsync"), command)
	p.AdminURL = "http://" + admin
	if command != "worker" {
		p.URL, p.WebhookURL = "http://"+public, "http://"+public+"/webhooks/joor"
	}
	return p
}

// Result is what a command printed, and its exit status.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// Command returns a joorsync command with the stack's settings, for a test to
// give it input or more settings and pass it to Finish.
func (s *Stack) Command(args ...string) *exec.Cmd {
	s.t.Helper()
	program := Binary(s.t, "joorsync")
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	s.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = slices.Clone(s.env)
	return cmd
}

// Finish runs a command to its end.
func Finish(t testing.TB, cmd *exec.Cmd) Result {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || !exit.Exited() {
		require.NoError(t, err, "%s\n%s", cmd, &stderr)
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Run runs a joorsync command to its end.
func (s *Stack) Run(args ...string) Result {
	s.t.Helper()
	return Finish(s.t, s.Command(args...))
}

// MustRun runs a joorsync command that must succeed, and returns its standard output.
func (s *Stack) MustRun(args ...string) string {
	s.t.Helper()
	result := s.Run(args...)
	require.Zero(s.t, result.Code, "joorsync %s\n%s%s", strings.Join(args, " "), result.Stdout, result.Stderr)
	return result.Stdout
}

// CrashPostgres ends the private PostgreSQL so that its next start must recover.
func (s *Stack) CrashPostgres() { s.Cluster.Crash() }

// StartPostgres starts the private PostgreSQL again.
func (s *Stack) StartPostgres() {
	s.Cluster.Restart()
	s.Reconnect()
}

// Reconnect drops the test's own connections, which a restart or a failover has broken.
func (s *Stack) Reconnect() {
	s.DB.Reset()
	s.InboxDB.Reset()
}
