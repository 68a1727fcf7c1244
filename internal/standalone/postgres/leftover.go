package postgres

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// clearLeftover cleans up after a run that was killed. That may have left a server
// that is running or shutting down, or only its postmaster.pid.
//
// The process ID in that file may have been reused. So the process is signalled
// only if the server at the file's port has this directory's cluster name.
func (s *Server) clearLeftover(ctx context.Context) error {
	path := filepath.Join(s.dataDir(), "postmaster.pid")
	for {
		text, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
		pid, port, ours := parsePidFile(string(text))
		if !ours {
			return nil // Leave the file to PostgreSQL's own checks.
		}
		name, err := s.clusterName(ctx, port)
		pgErr, answered := errors.AsType[*pgconn.PgError](err)
		switch {
		case err == nil && name == s.name:
			if err := syscall.Kill(pid, syscall.SIGINT); err != nil && !errors.Is(err, syscall.ESRCH) {
				return fmt.Errorf("stop the PostgreSQL that an earlier run left on port %d (process %d): %w", port, pid, err)
			}
		case err == nil, errors.Is(err, syscall.ECONNREFUSED):
			// Remove the stale file, or a reused ID would keep PostgreSQL from starting. This
			// is safe: its shared memory still shows if an old process is using the data.
			return os.RemoveAll(path)
		case errors.Is(err, syscall.ECONNRESET), answered && strings.HasPrefix(pgErr.Code, operatorIntervention):
			// It is starting or shutting down.
		default:
			return nil // Another program has the port.
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollInterval):
		}
	}
}

// parsePidFile sets ours if the server listened on 127.0.0.1, as ours always do.
func parsePidFile(text string) (pid, port int, ours bool) {
	const pidLine, portLine, hostLine = 0, 3, 5
	lines := strings.Split(text, "\n")
	if len(lines) <= hostLine {
		return 0, 0, false
	}
	pid, _ = strconv.Atoi(lines[pidLine])
	port, _ = strconv.Atoi(lines[portLine])
	return pid, port, pid > 0 && port > 0 && lines[hostLine] == "127.0.0.1"
}
