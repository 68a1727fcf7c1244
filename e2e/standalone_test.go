package e2e

import (
	"errors"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/joorsim"
	"joorsync/internal/postgres"
	"joorsync/internal/testenv"
)

// standalone is one run of joorsync-standalone, on free ports.
type standalone struct {
	*testenv.Process
	t   *testing.T
	dir string
}

func newStandalone(t *testing.T, dir string, flags ...string) standalone {
	env := append(testenv.Environ(), "JOORSYNC_LISTEN=127.0.0.1:0", "JOORSYNC_ADMIN_LISTEN=127.0.0.1:0")
	argv := append([]string{testenv.Binary(t, "joorsync-standalone"), "--data-dir", dir}, testenv.FreePortFlags...)
	return standalone{testenv.NewProcess(t, env, append(argv, flags...)...), t, dir}
}

// printed returns what the process printed after a label.
func (s standalone) printed(label string) string {
	line := regexp.MustCompile(`(?m)^  ` + label + ` +(.+)$`).FindStringSubmatch(s.Logs())
	require.NotNil(s.t, line, "no line for %s", label)
	return line[1]
}

// variable reads the saved environment as a user's shell would.
func (s standalone) variable(name string) string {
	out, err := exec.Command("sh", "-c", `. "$0" && printenv "$1"`, filepath.Join(s.dir, "env"), name).Output()
	require.NoError(s.t, err)
	return strings.TrimSpace(string(out))
}

func (s standalone) mirror() joorsim.Snapshot {
	snapshot, err := joorsim.ReadMirror(s.t.Context(), testenv.Pool(s.t, s.variable("DATABASE_URL")), "default")
	require.NoError(s.t, err)
	return snapshot
}

func (s standalone) postgresPid() int {
	text, err := os.ReadFile(filepath.Join(s.dir, "postgres", "data", "postmaster.pid"))
	require.NoError(s.t, err)
	pid, err := strconv.Atoi(strings.Fields(string(text))[0])
	require.NoError(s.t, err)
	return pid
}

func (s standalone) requireRefused(message string) {
	s.Start()
	require.Error(s.t, s.Wait())
	require.Contains(s.t, s.Logs(), message)
}

// standaloneLeaveHalfSetUp leaves what a first start does that is killed in
// Temporal's first schema step, which cannot be repeated.
func standaloneLeaveHalfSetUp(t *testing.T, dir string) {
	server, err := postgres.Start(t.Context(), postgres.Options{Dir: filepath.Join(dir, "postgres"), Disposable: true})
	require.NoError(t, err)
	defer func() { require.NoError(t, server.Stop()) }()
	require.NoError(t, server.CreateDatabases(t.Context(), "temporal"))
	_, err = testenv.Pool(t, server.URL("temporal")).Exec(t.Context(), `
		CREATE TABLE namespace_metadata (partition_id integer PRIMARY KEY, notification_version bigint);
		INSERT INTO namespace_metadata VALUES (54321, 1)`)
	require.NoError(t, err)
}

// The steps follow one data directory through its life, since a first start is slow.
func TestStandaloneKeepsItsDataAndLeavesNoProcess(t *testing.T) {
	t.Parallel()
	root := filepath.Join(t.TempDir(), "the brand's data")
	dir := filepath.Join(root, "demo")

	t.Log("the demo ends with a matching mirror, whatever the user's own settings are")
	standaloneLeaveHalfSetUp(t, dir)
	demo := newStandalone(t, root, "--demo")
	demo.dir = dir
	demo.Env = append(demo.Env, "JOOR_STATS_URL=http://"+testenv.FreeAddress(t), "DATABASE_URL=postgres://"+testenv.FreeAddress(t))
	demo.Start()
	demo.AwaitLog("The demo is over")
	require.Contains(t, demo.Logs(), "DATABASE_URL is ignored")
	require.NoDirExists(t, filepath.Join(root, "postgres"), "the demo keeps its data apart")
	require.NotEqual(t, demo.variable("DATABASE_URL"), demo.variable("INBOX_DATABASE_URL"))
	password, err := os.ReadFile(filepath.Join(dir, "postgres", "password"))
	require.NoError(t, err)
	require.NotContains(t, demo.Logs(), strings.TrimSpace(string(password)))
	log, err := os.ReadFile(filepath.Join(dir, "joorsync.log"))
	require.NoError(t, err)
	require.Contains(t, string(log), "listening")
	require.NotContains(t, string(log), "without search attributes")
	before := demo.mirror()
	require.Greater(t, len(before), 100)

	t.Log("a second process is refused")
	newStandalone(t, root, "--demo").requireRefused("is in use by another joorsync-standalone")

	t.Log("Ctrl-C leaves no process")
	pid := demo.postgresPid()
	require.NoError(t, syscall.Kill(pid, 0))
	demo.Signal(syscall.SIGINT)
	require.NoError(t, demo.Wait())
	require.ErrorIs(t, syscall.Kill(pid, 0), syscall.ESRCH)

	t.Log("a taken port is named")
	taken, err := net.Listen("tcp", testenv.FreeAddress(t))
	require.NoError(t, err)
	defer taken.Close()
	port := strconv.Itoa(taken.Addr().(*net.TCPAddr).Port)
	newStandalone(t, dir, "--temporal-port", port).requireRefused("port " + port + " is taken: stop the program that uses it, or choose another with --temporal-port")

	t.Log("a restart on other ports, with the user's settings, has the data and takes a delivery")
	restarted := newStandalone(t, dir)
	for name, value := range joorsim.Env() {
		restarted.Env = append(restarted.Env, name+"="+value)
	}
	restarted.Env = append(restarted.Env, "JOORSYNC_TEMPORAL_UI_URL=https://temporal.example.com")
	restarted.Start()
	restarted.AwaitLog("  Commands")
	require.Equal(t, "https://temporal.example.com", restarted.variable("JOORSYNC_TEMPORAL_UI_URL"))
	require.Empty(t, joorsim.Compare(before, restarted.mirror()))
	body := `{"delivery_id": "kept", "event": "product.created", "changes": ["core"],
		"data": {"product": {"id": "kept", "version_at": "2026-01-01T00:00:00Z", "name": "Wool coat"}}}`
	require.True(t, joorsim.Post(t.Context(), restarted.printed("Webhooks"), joorsim.Delivery{ID: "kept", Body: []byte(body)}).Accepted())

	t.Log("after SIGKILL the next start has that delivery, in the mirror and in the UI")
	restarted.Kill()
	last := newStandalone(t, dir)
	last.Start()
	last.AwaitLog("  Commands")
	db := testenv.Pool(t, last.variable("DATABASE_URL"))
	testenv.Eventually(t, func() error {
		response, err := http.Get(last.printed("Temporal UI") + "/api/v1/namespaces/default/workflows/kept")
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return errors.New("the UI answers " + response.Status)
		}
		return db.QueryRow(t.Context(), "SELECT FROM joor.products WHERE product_id = 'kept'").Scan()
	})

	t.Log("it ends, saying why, if PostgreSQL does")
	require.NoError(t, syscall.Kill(last.postgresPid(), syscall.SIGQUIT))
	require.Error(t, last.Wait())
	require.Contains(t, last.Logs(), "PostgreSQL stopped")
}
