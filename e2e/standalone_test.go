package e2e

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"joorsync/internal/joorsim"
	"joorsync/internal/standalone/postgres"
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

// shell returns what a shell holds once it has sourced the saved environment.
func (s standalone) shell() []string {
	command := exec.Command("sh", "-c", `. "$0" && env`, filepath.Join(s.dir, "env"))
	command.Env = []string{"PATH=" + os.Getenv("PATH")}
	out, err := command.Output()
	require.NoError(s.t, err)
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}

func (s standalone) schedule(id string) client.ScheduleHandle {
	namespace := testenv.Namespace{Address: s.variable("TEMPORAL_ADDRESS"), Name: "default"}
	return namespace.Client(s.t).ScheduleClient().GetHandle(s.t.Context(), id)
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

// statusAs makes a request under another host name, as a browser does once that name leads to loopback.
func statusAs(t *testing.T, host, method, url string) int {
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader("{}"))
	require.NoError(t, err)
	request.Host = host
	request.Header.Set("Sec-Fetch-Site", "same-origin")
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	return response.StatusCode
}

// listeningPorts lists the TCP ports that a process listens on. It needs Linux.
func listeningPorts(t *testing.T, pid int) (ports []string) {
	proc, err := procfs.NewProc(pid)
	require.NoError(t, err)
	files, err := proc.FileDescriptorTargets()
	require.NoError(t, err)
	fs, err := procfs.NewDefaultFS()
	require.NoError(t, err)
	sockets, err := fs.NetTCP() //nolint:staticcheck // its successor is a further dependency, for speed that is not needed here
	require.NoError(t, err)
	const listening = 0x0A
	for _, socket := range sockets {
		if socket.St == listening && slices.Contains(files, fmt.Sprintf("socket:[%d]", socket.Inode)) {
			ports = append(ports, fmt.Sprint(socket.LocalPort))
		}
	}
	return ports
}

func TestStandalonesUIAnswersOnlyToItsOwnNames(t *testing.T) {
	t.Parallel()
	s := newStandalone(t, t.TempDir(), "--disposable")
	s.Env = append(s.Env, "JOORSYNC_TEMPORAL_UI_URL=https://temporal.example.com")
	s.Start()
	s.AwaitLog("  Commands")
	defer s.Stop() // a kill would leave PostgreSQL writing while its directory is removed
	const workflows = "/api/v1/namespaces/default/workflows"
	ui := s.printed("Temporal UI")
	for host, want := range map[string]int{"localhost:8233": http.StatusOK, "temporal.example.com": http.StatusOK, "shop.example": http.StatusForbidden} {
		require.Equal(t, want, statusAs(t, host, http.MethodGet, ui+"/"), host)
		require.Equal(t, want, statusAs(t, host, http.MethodGet, ui+workflows), host)
	}
	require.Equal(t, http.StatusForbidden, statusAs(t, "shop.example", http.MethodPost, ui+workflows+"/unsigned"))
	require.Equal(t, http.StatusBadRequest, statusAs(t, "localhost", http.MethodPost, ui+workflows+"/unsigned"), "Temporal itself finds the body empty")

	if runtime.GOOS == "linux" {
		t.Log("no other port of the process has Temporal's API for a browser")
		var open []string
		for _, port := range listeningPorts(t, s.Pid()) {
			response, err := http.Get("http://127.0.0.1:" + port + workflows)
			if err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK {
				open = append(open, "http://127.0.0.1:"+port)
			}
		}
		require.Equal(t, []string{ui}, open)
	}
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

	t.Log("after the story, the monitor runs seldom")
	monitor := demo.schedule("joorsync:monitor/default")
	testenv.Eventually(t, func() error {
		described, err := monitor.Describe(t.Context())
		if err == nil && described.Schedule.Spec.Intervals[0].Every < 5*time.Minute {
			return fmt.Errorf("it runs every %s", described.Schedule.Spec.Intervals[0].Every)
		}
		return err
	})

	t.Log("a shell that has the demo's settings starts nothing real, and doctor names them")
	mistaken := newStandalone(t, root)
	mistaken.Env = append(demo.shell(), "JOOR_PASSWORD=the real one")
	mistaken.requireRefused("JOORSYNC_EXPORT_LAG")
	require.NotContains(t, mistaken.Logs(), "JOOR_PASSWORD")
	require.NoDirExists(t, filepath.Join(root, "postgres"))
	inShell := func(env []string, args ...string) testenv.Result {
		command := exec.CommandContext(t.Context(), testenv.Binary(t, "joorsync"), args...)
		command.Env = env
		return testenv.Finish(t, command)
	}
	for _, role := range []string{"serve", "ingress", "worker"} {
		require.Contains(t, inShell(mistaken.Env, role).Stderr, "the demo's settings")
	}
	require.Regexp(t, `FAIL +demo .*JOOR_WEBHOOK_SECRET`, inShell(mistaken.Env, "doctor").Stdout)
	require.NotRegexp(t, `, account default|backlog \(|backend_|restored|destination_`, inShell(demo.shell(), "status").Stdout, "the demo leaves no problem")
	require.Regexp(t, `warn +demo `, inShell(demo.shell(), "doctor").Stdout)

	t.Log("the next demo lifts a pause, and may start in that shell")
	require.NoError(t, monitor.Pause(t.Context(), client.SchedulePauseOptions{}))
	demo.Stop()
	shell := demo.shell()
	demo = newStandalone(t, root, "--demo")
	demo.dir, demo.Env = dir, append(shell, demo.Env...)
	demo.Start()
	demo.AwaitLog("The demo is over")
	before := demo.mirror()
	require.Greater(t, len(before), 100)
	require.Contains(t, demo.Logs(), fmt.Sprintf("PIM and mirror agree on all %d products", len(before)))
	require.Regexp(t, fmt.Sprintf(`State +up to date\nHolds +%d of %[1]d\n`, len(before)), inShell(demo.shell(), "destination", "show", "simulated-pim").Stdout)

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
