// Package postgres runs a private PostgreSQL server on loopback, for
// joorsync-standalone and for tests.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"joorsync/internal/standalone/child"
	"joorsync/internal/standalone/ports"
)

// User is the server's superuser.
const User = "postgres"

const pollInterval = 25 * time.Millisecond

// ErrInUse says that another process runs a server from the directory.
var ErrInUse = errors.New("in use")

// Options says where and how to run a server.
type Options struct {
	Dir        string // holds the data, password and log; created if missing
	Port       int    // 0 picks a free one
	Disposable bool   // trade durability for speed
	Repository string // Maven repository to download from; "" is Maven Central
	Log        *slog.Logger
}

// Server is a running PostgreSQL.
type Server struct {
	Port     int
	Password string

	dir     string
	name    string // its cluster_name
	lock    *flock.Flock
	process *child.Process
}

// Start starts the server in o.Dir, creating its data on first use, and returns
// once it takes connections. ctx bounds the start alone: end the server with Stop.
func Start(ctx context.Context, o Options) (*Server, error) {
	dir, err := filepath.Abs(o.Dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	s := &Server{dir: dir, lock: flock.New(filepath.Join(dir, "lock"))}
	if locked, err := s.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, ErrInUse
	}
	if err := s.open(ctx, o); err != nil {
		_ = s.Stop()
		return nil, err
	}
	return s, nil
}

func (s *Server) open(ctx context.Context, o Options) error {
	major, err := s.dataVersion()
	if err != nil {
		return err
	}
	owner, err := chooseOwner(s.dataDir())
	if err != nil {
		return err
	}
	bin, err := findPrograms(ctx, o, major, owner)
	if err != nil {
		return err
	}
	if major == noData {
		if err := s.create(ctx, bin, o.Disposable); err != nil {
			return err
		}
	}
	if err := s.loadIdentity(); err != nil {
		return err
	}
	if err := s.clearLeftover(ctx); err != nil {
		return err
	}
	if s.Port, err = ports.CheckOrPick("127.0.0.1", o.Port, "--postgres-port"); err != nil {
		return err
	}
	if err := s.launch(bin, o.Disposable); err != nil {
		return err
	}
	return s.waitUntilReady(ctx)
}

func (s *Server) launch(bin programs, disposable bool) error {
	args := []string{
		"--listen_addresses=127.0.0.1", "--port=" + strconv.Itoa(s.Port), "--unix_socket_directories=", "--cluster_name=" + s.name,
		"--log_min_error_statement=panic", "--log_error_verbosity=terse", // statements and details can quote users' data
	}
	if disposable {
		args = append(args, "--fsync=off", "--full_page_writes=off", "--max_connections=600")
	}
	dataFile, dataPath, err := openForOwner(s.dataDir(), bin.owner)
	if err != nil {
		return err
	}
	defer dataFile.Close()
	log, err := s.openLog()
	if err != nil {
		return err
	}
	defer log.Close()

	cmd := bin.command(context.Background(), "postgres", append(args, "-D", dataPath)...)
	cmd.ExtraFiles = []*os.File{dataFile}
	cmd.Stdout, cmd.Stderr = log, log
	s.process, err = child.Start(cmd)
	return err
}

// waitUntilReady has no time limit, since recovery after a crash can take any time.
func (s *Server) waitUntilReady(ctx context.Context) error {
	for {
		_, err := s.clusterName(ctx, s.Port)
		if err == nil {
			return nil
		}
		if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && pgErr.Code != cannotConnectNow {
			return fmt.Errorf("log in to PostgreSQL with the password in %s: %w", s.PasswordFile(), pgErr)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-s.process.Done():
			return s.exitError()
		case <-time.After(pollInterval):
		}
	}
}

// SQLSTATE codes.
const (
	operatorIntervention = "57P"
	cannotConnectNow     = "57P03"
)

// clusterName logs in to whatever server is at port, and returns its cluster_name.
func (s *Server) clusterName(ctx context.Context, port int) (name string, err error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	conn, err := pgx.Connect(ctx, s.url(port, "postgres"))
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	err = conn.QueryRow(ctx, "SHOW cluster_name").Scan(&name)
	return name, err
}

// URL returns the superuser's URL for a database. It holds the password.
func (s *Server) URL(database string) string { return s.url(s.Port, database) }

func (s *Server) url(port int, database string) string {
	u := url.URL{Scheme: "postgres", User: url.UserPassword(User, s.Password), Host: ports.Loopback(port), Path: database, RawQuery: "sslmode=disable"}
	return u.String()
}

// CreateDatabases creates those of the databases that do not exist.
func (s *Server) CreateDatabases(ctx context.Context, names ...string) error {
	conn, err := pgx.Connect(ctx, s.URL("postgres"))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	for _, name := range names {
		var exists bool
		err := conn.QueryRow(ctx, "SELECT EXISTS (SELECT FROM pg_database WHERE datname = $1)", name).Scan(&exists)
		if err == nil && !exists {
			_, err = conn.Exec(ctx, "CREATE DATABASE "+pgx.Identifier{name}.Sanitize())
		}
		if err != nil {
			return fmt.Errorf("create database %s: %w", name, err)
		}
	}
	return nil
}

// Wait returns nil when ctx ends, or an error if the server ends first.
func (s *Server) Wait(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return nil
	case <-s.process.Done():
		return s.exitError()
	}
}

// exitError quotes the end of the log, which says why the server ended.
func (s *Server) exitError() error {
	log, _ := os.ReadFile(s.logFile())
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	return fmt.Errorf("PostgreSQL stopped; %s ends with:\n%s", s.logFile(), strings.Join(lines[max(0, len(lines)-6):], "\n"))
}

// Stop shuts the server down cleanly and frees its directory. A second call is safe.
func (s *Server) Stop() error { return s.end(syscall.SIGINT) }

// Crash ends the server without a checkpoint, so that its next start must recover.
func (s *Server) Crash() error { return s.end(syscall.SIGQUIT) }

func (s *Server) end(signal os.Signal) error {
	defer s.lock.Close()
	if s.process != nil && !s.process.Ended() && s.process.Stop(signal) != nil {
		return s.exitError()
	}
	return nil
}
