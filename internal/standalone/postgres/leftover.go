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

// clearLeftover deals with what a run that was killed has left: a server that
// still runs or is shutting down, or only its postmaster.pid.
//
// The ID in that file may belong to any process by now, so it is signalled only
// if the server at the file's port says that it is this directory's.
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
			return nil // PostgreSQL judges the file for itself.
		}
		name, err := s.askName(ctx, port)
		refusal, answered := errors.AsType[*pgconn.PgError](err)
		switch {
		case err == nil && name == s.name:
			if err := syscall.Kill(pid, syscall.SIGINT); err != nil && !errors.Is(err, syscall.ESRCH) {
				return fmt.Errorf("stop the PostgreSQL that an earlier run left on port %d (process %d): %w", port, pid, err)
			}
		case err == nil, errors.Is(err, syscall.ECONNREFUSED):
			// PostgreSQL would not start if the ID has been reused. It still
			// refuses, by its shared memory, while an old process uses the data.
			return os.RemoveAll(path)
		case errors.Is(err, syscall.ECONNRESET), answered && strings.HasPrefix(refusal.Code, operatorIntervention):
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

// parsePidFile also tells whether the server listened where launch puts it.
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
