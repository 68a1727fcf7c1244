package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/prometheus/procfs"

	"joorsync/internal/standalone/child"
	"joorsync/internal/standalone/ports"
	"joorsync/internal/testenv"
)

// process is a running joorsync or peer.
type process struct {
	*child.Process
	webhookURL, adminURL string
}

// A contender is joorsync or one of the designs that it is compared with.
type contender struct {
	name  string
	start func(context.Context, *rig) (*process, error) // returns the process that takes webhooks
}

func joorsync(ctx context.Context, r *rig) (*process, error) { return r.serve(ctx, "serve", nil) }

func joorsyncSplit(ctx context.Context, r *rig) (*process, error) {
	if _, err := r.serve(ctx, "worker", nil); err != nil {
		return nil, err
	}
	return r.serve(ctx, "ingress", nil)
}

func peer(name string) contender {
	return contender{name, func(ctx context.Context, r *rig) (*process, error) {
		self, err := os.Executable()
		if err != nil {
			return nil, err
		}
		return r.start(ctx, r.command(ctx, nil, self, "-peer", name), "ready")
	}}
}

// serve starts joorsync serve, ingress or worker, with more settings.
func (r *rig) serve(ctx context.Context, role string, settings map[string]string) (*process, error) {
	ready := "Started Worker"
	if role == "ingress" {
		ready = "connected to Temporal"
	}
	return r.start(ctx, r.command(ctx, settings, r.binary, role), ready)
}

// run runs a joorsync command to its end, and returns how long that took.
func (r *rig) run(ctx context.Context, args ...string) (time.Duration, error) {
	began := time.Now()
	if out, err := r.command(ctx, nil, r.binary, args...).CombinedOutput(); err != nil {
		return 0, fmt.Errorf("joorsync %s: %w\n%s", strings.Join(args, " "), err, out)
	}
	return time.Since(began), nil
}

func (r *rig) command(ctx context.Context, settings map[string]string, binary string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, binary, args...)
	cmd.Env = append(testenv.Environ(), "DATABASE_URL="+r.DatabaseURL, "INBOX_DATABASE_URL="+r.InboxDatabaseURL,
		"TEMPORAL_ADDRESS="+r.TemporalAddress, "TEMPORAL_NAMESPACE="+r.TemporalNamespace, "JOORSYNC_MASTER_KEY="+strings.Repeat("A", 43)+"=")
	cmd.Env = append(cmd.Env, testenv.SimulatorSettings(settings)...)
	return cmd
}

// start runs a server on free ports, and waits for its log to say that it is ready.
func (r *rig) start(ctx context.Context, cmd *exec.Cmd, ready string) (*process, error) {
	var addresses [2]string
	for i, setting := range []string{"JOORSYNC_LISTEN", "JOORSYNC_ADMIN_LISTEN"} {
		port, err := ports.Free()
		if err != nil {
			return nil, err
		}
		addresses[i] = ports.Loopback(port)
		cmd.Env = append(cmd.Env, setting+"="+addresses[i])
	}
	log, err := os.Create(filepath.Join(r.dir, fmt.Sprint(len(r.processes), ".log")))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Stderr = log
	p := &process{webhookURL: "http://" + addresses[0] + "/webhooks/joor", adminURL: "http://" + addresses[1]}
	if p.Process, err = child.Start(cmd); err != nil {
		return nil, err
	}
	r.processes = append(r.processes, p)
	err = pollUntil(ctx, func() (bool, error) {
		logged, err := os.ReadFile(log.Name())
		if p.Ended() {
			return false, fmt.Errorf("%s ended:\n%s", cmd, logged)
		}
		return strings.Contains(string(logged), ready), err
	})
	time.Sleep(2 * time.Second) // for the pollers to connect, and Temporal to see the search attributes
	return p, err
}

// peakMiB is the most memory that the process has held. It needs Linux.
func (p *process) peakMiB() (float64, error) {
	proc, err := procfs.NewProc(p.Pid())
	if err != nil {
		return 0, err
	}
	status, err := proc.NewStatus()
	return float64(status.VmHWM) / (1 << 20), err
}
