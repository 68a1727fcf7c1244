package standalone

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"os"
	"os/exec"
	"path/filepath"

	"go.temporal.io/sdk/client"
	"golang.org/x/sync/errgroup"

	"joorsync/internal/app"
	"joorsync/internal/cli/shell"
	"joorsync/internal/config"
	"joorsync/internal/standalone/poll"
	"joorsync/internal/standalone/postgres"
)

// service is joorsync itself, on running back ends.
type service struct {
	dir      string
	env      config.Environment
	keys     config.Environment // the master keys that are standalone's own
	backends *backends
	log      *slog.Logger
	out      io.Writer
}

// serve does what joorsync serve does.
func (s *service) serve(ctx context.Context) error {
	settings, err := s.configure(s.connectionVariables())
	if err != nil {
		return err
	}
	return s.run(ctx, settings, s.log, "joorsync is running.", nil)
}

// configure returns the settings from the user's variables, overridden by added.
// Only added is written to the env file, so the user's secrets are never saved.
func (s *service) configure(added config.Environment) (config.Settings, error) {
	s.env["JOORSYNC_WATCH_DISK"] = cmp.Or(s.env["JOORSYNC_WATCH_DISK"], s.dir)
	if err := writeEnvFile(s.envFile(), added); err != nil {
		return config.Settings{}, err
	}
	maps.Copy(s.env, added)
	return config.From(s.env)
}

// run serves until ctx ends. Once the ingress answers, it prints the banner and
// calls whenReady, which may be nil. An error from whenReady stops joorsync.
func (s *service) run(ctx context.Context, settings config.Settings, log *slog.Logger, headline string, whenReady func(context.Context) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		temporal := client.Options{HostPort: s.backends.temporal.address, Namespace: namespace}
		return app.Serve(ctx, settings, app.Options{Ingress: true, Worker: true, Temporal: temporal, Log: log})
	})
	group.Go(func() error {
		health := localURL(s.env[listenVariable]) + "/healthz"
		if err := startWait.Until(ctx, func() error { return poll.CheckURL(ctx, health) }); err != nil {
			return err
		}
		s.printBanner(headline)
		if whenReady == nil {
			return nil
		}
		return whenReady(ctx)
	})
	return group.Wait()
}

// printBanner shows the password's file, not the password, as the output may end up in a log.
func (s *service) printBanner(headline string) {
	db := s.backends.postgres
	psql := fmt.Sprintf("PGPASSWORD=$(cat %s) psql -h %s -p %d -U %s %s", shell.Quote(db.PasswordFile()), loopback, db.Port, postgres.User, mirrorDatabase)
	_, _ = fmt.Fprintf(s.out, `
%s Ctrl-C stops it; its data stays in %s.

  Temporal UI  %s
  Webhooks     %s/webhooks/joor
  Read API     %s/products
  SQL          %s
  Commands     . %s && %s status
`, headline, s.dir, s.backends.ui.url, localURL(s.env[listenVariable]), localURL(s.env[adminListenVariable]), psql, shell.Quote(s.envFile()), joorsyncCommand())
}

// joorsyncCommand returns how to run joorsync here. Someone who tries the demo in
// a clone of the repository may not have installed it.
func joorsyncCommand() string {
	_, notInstalled := exec.LookPath("joorsync")
	if _, err := os.Stat("cmd/joorsync"); notInstalled != nil && err == nil {
		return "go run ./cmd/joorsync"
	}
	return "joorsync"
}

func (s *service) envFile() string { return filepath.Join(s.dir, "env") }
