package testenv

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"

	"joorsync/internal/standalone/child"
)

// Backends is a PostgreSQL and a Temporal server with its UI, run by
// joorsync-standalone --backends-only. The URLs are a superuser's.
type Backends struct {
	DatabaseURL       string `json:"database_url"`
	InboxDatabaseURL  string `json:"inbox_database_url"`
	TemporalAddress   string `json:"temporal_address"`
	TemporalNamespace string `json:"temporal_namespace"`
	TemporalUIURL     string `json:"temporal_ui_url"`

	process *child.Process
}

// FreePortFlags keeps joorsync-standalone off its usual ports.
var FreePortFlags = []string{"--postgres-port=0", "--temporal-port=0", "--ui-port=0"}

// StartBackends starts durable servers on free ports, with their data in dir,
// and returns once they are ready. It needs no test, so a benchmark can call it.
func StartBackends(dir string, flags ...string) (*Backends, error) {
	program, err := Build("joorsync-standalone")
	if err != nil {
		return nil, err
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	var b Backends
	var log output
	cmd := exec.Command(program, "--backends-only", "--data-dir", dir)
	cmd.Args = append(append(cmd.Args, FreePortFlags...), flags...)
	cmd.Env, cmd.Stdout, cmd.Stderr = Environ(), writer, &log
	b.process, err = child.Start(cmd)
	_ = writer.Close()
	if err != nil {
		return nil, err
	}
	if err := json.NewDecoder(reader).Decode(&b); err != nil {
		_ = b.Stop()
		return nil, fmt.Errorf("start the back ends: %w\n%s", err, log.String())
	}
	return &b, nil
}

// Pid returns the ID of Temporal's process. SIGSTOP to it freezes Temporal and
// leaves PostgreSQL running.
func (b *Backends) Pid() int { return b.process.Pid() }

// Stop stops the servers and keeps their data.
func (b *Backends) Stop() error { return b.process.Stop(os.Interrupt) }
