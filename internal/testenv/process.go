package testenv

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/standalone/child"
	"joorsync/internal/standalone/ports"
)

// Process is a program that a test runs in the background. It is killed when
// the test ends, and the end of its output is shown if the test failed.
type Process struct {
	// Where it listens, if it is a joorsync that a Stack started. A restart keeps them.
	URL, AdminURL, WebhookURL string

	// Env is its whole environment. A change applies from the next Start.
	Env []string

	t       testing.TB
	argv    []string
	output  output
	running *child.Process
}

// NewProcess returns a process that has not been started.
func NewProcess(t testing.TB, env []string, argv ...string) *Process {
	p := &Process{t: t, Env: env, argv: argv}
	t.Cleanup(func() {
		if p.running != nil {
			p.Kill()
		}
		if t.Failed() {
			lines := strings.SplitAfter(p.Logs(), "\n")
			t.Logf("output of %s:\n%s", strings.Join(argv, " "), strings.Join(lines[max(0, len(lines)-60):], ""))
		}
	})
	return p
}

// Start starts the process, or starts it again. For a Stack's process it returns
// once that listens, which may be before the schema is migrated.
func (p *Process) Start() {
	p.t.Helper()
	seen := len(p.Logs())
	cmd := exec.Command(p.argv[0], p.argv[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = p.Env, &p.output, &p.output
	var err error
	p.running, err = child.Start(cmd)
	require.NoError(p.t, err)
	for _, url := range []string{p.URL, p.AdminURL} {
		if url != "" {
			p.awaitLog(seen, `"address":"`+strings.TrimPrefix(url, "http://")+`"`)
		}
	}
}

// AwaitLog waits until the output holds text, and fails if the process ends first.
func (p *Process) AwaitLog(text string) {
	p.t.Helper()
	p.awaitLog(0, text)
}

func (p *Process) awaitLog(from int, text string) {
	p.t.Helper()
	Eventually(p.t, func() error {
		ended := p.running.Ended()
		if strings.Contains(p.Logs()[from:], text) {
			return nil
		}
		require.False(p.t, ended, "the process ended without printing %s", text)
		return errors.New("the process has not printed " + text)
	})
}

// Stop sends SIGTERM and requires a clean end.
func (p *Process) Stop() {
	p.t.Helper()
	p.Signal(syscall.SIGTERM)
	require.NoError(p.t, p.Wait())
}

// Kill sends SIGKILL and waits for the end.
func (p *Process) Kill() { _ = p.running.Stop(os.Kill) }

// Signal sends a signal to the process's group, as a terminal does.
func (p *Process) Signal(signal syscall.Signal) {
	p.t.Helper()
	require.False(p.t, p.running.Ended(), "the process has ended")
	require.NoError(p.t, syscall.Kill(-p.Pid(), signal))
}

// Freeze sends SIGSTOP, and returns once every thread has stopped. On a busy machine some run on for a while.
func (p *Process) Freeze() {
	p.t.Helper()
	p.Signal(syscall.SIGSTOP)
	var status syscall.WaitStatus
	_, err := syscall.Wait4(p.Pid(), &status, syscall.WUNTRACED, nil)
	require.NoError(p.t, err)
	require.True(p.t, status.Stopped())
}

// Wait waits for the process to end, and returns nil if its status was 0.
func (p *Process) Wait() error {
	p.t.Helper()
	select {
	case <-p.running.Done():
	case <-time.After(Patience):
		require.FailNow(p.t, "the process does not end")
	}
	return p.running.Wait()
}

// Pid returns the ID of the process's latest run.
func (p *Process) Pid() int { return p.running.Pid() }

// Logs returns all that the process has printed, in all its runs.
func (p *Process) Logs() string { return p.output.String() }

// Environ returns this process's environment without the settings of joorsync,
// Temporal and PostgreSQL, so that a developer's own settings cannot affect a test.
func Environ() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return slices.ContainsFunc([]string{"JOOR", "TEMPORAL_", "PG", "DATABASE_URL=", "INBOX_DATABASE_URL="},
			func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
	})
}

// FreeAddress returns an address on loopback that no other test is given.
func FreeAddress(t testing.TB) string {
	t.Helper()
	port, err := ports.Free()
	require.NoError(t, err)
	return ports.Loopback(port)
}

// output collects what a process prints while others read it.
type output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}
