package postgres

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// noData is the major version of a directory that holds no data yet.
const noData = 0

// tuning is added to a new postgresql.conf, where an operator can change it.
const tuning = `
# joorsync: sized for one small machine that also runs Temporal.
max_connections = 300
shared_buffers = 256MB
max_wal_size = 2GB
random_page_cost = 1.1
jit = off
wal_init_zero = off # filling a new WAL file with zeros stalls every commit in a burst
log_checkpoints = off
`

// PasswordFile returns the path of the file that holds Password.
func (s *Server) PasswordFile() string { return filepath.Join(s.dir, "password") }

func (s *Server) dataDir() string { return filepath.Join(s.dir, "data") }
func (s *Server) logFile() string { return filepath.Join(s.dir, "postgres.log") }

// dataVersion returns the major version that wrote the data: no other can open it.
func (s *Server) dataVersion() (int, error) {
	if _, err := os.Stat(s.dataDir()); errors.Is(err, fs.ErrNotExist) {
		return noData, nil
	}
	text, err := os.ReadFile(filepath.Join(s.dataDir(), "PG_VERSION"))
	if err != nil {
		return 0, fmt.Errorf("%s is not PostgreSQL data that this user can read: %w", s.dataDir(), err)
	}
	major, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil || major <= noData {
		return 0, fmt.Errorf("%s is damaged: its PG_VERSION holds %q", s.dataDir(), text)
	}
	return major, nil
}

// create runs initdb in a staging directory and then renames the result, so that
// an interrupted first start leaves no half-made data.
func (s *Server) create(ctx context.Context, bin programs, disposable bool) error {
	staging := filepath.Join(s.dir, "staging")
	if err := errors.Join(os.RemoveAll(staging), os.Mkdir(staging, 0o700)); err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	password := rand.Text() + "\n"
	if err := errors.Join(appendTo(filepath.Join(staging, "password"), password), os.RemoveAll(s.PasswordFile()), appendTo(s.PasswordFile(), password)); err != nil {
		return err
	}
	stagingFile, stagingPath, err := openForOwner(staging, bin.owner)
	if err != nil {
		return err
	}
	defer stagingFile.Close()

	// The C locale sorts the same everywhere, so indexes stay valid on another system.
	cmd := bin.command(ctx, "initdb", "--pgdata", stagingPath+"/data", "--pwfile", stagingPath+"/password",
		"--username", User, "--auth", "scram-sha-256", "--encoding", "UTF8", "--locale", "C", "--data-checksums")
	if disposable {
		cmd.Args = append(cmd.Args, "--no-sync")
	}
	cmd.ExtraFiles = []*os.File{stagingFile}
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("create PostgreSQL's data in %s: %w\n%s", s.dir, err, out)
	}
	if err := appendTo(filepath.Join(staging, "data", "postgresql.conf"), tuning); err != nil {
		return err
	}
	if err := os.Rename(filepath.Join(staging, "data"), s.dataDir()); err != nil {
		return err
	}
	dir, err := os.Open(s.dir)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// appendTo adds text to a private file, which it may create, and syncs it.
func appendTo(path, text string) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = f.WriteString(text)
	return errors.Join(err, f.Sync(), f.Close())
}

// loadIdentity reads the password and sets the server's name. The name includes
// the data directory's inode, so a copy of the directory gets a different one.
func (s *Server) loadIdentity() error {
	info, err := os.Stat(s.dataDir())
	if err != nil {
		return err
	}
	stat := info.Sys().(*syscall.Stat_t)
	s.name = fmt.Sprintf("joorsync-%d-%d", stat.Dev, stat.Ino)
	text, err := os.ReadFile(s.PasswordFile())
	if err != nil {
		return fmt.Errorf("read PostgreSQL's password, which belongs with its data: %w", err)
	}
	s.Password = strings.TrimSpace(string(text))
	return nil
}

// openLog starts a new log and keeps the last one.
func (s *Server) openLog() (*os.File, error) {
	if err := os.Rename(s.logFile(), s.logFile()+".1"); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return os.OpenFile(s.logFile(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
}
