package standalone

import (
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
	"joorsync/internal/config"
	"joorsync/internal/demo"
	"joorsync/internal/postgres"
	"joorsync/internal/shell"
)

// service is joorsync itself, on running back ends.
type service struct {
	dir      string
	env      environment
	backends *backends
	log      *slog.Logger
	out      io.Writer
}

// serve does what joorsync serve does.
func (s *service) serve(ctx context.Context) error {
	settings, err := s.configure(nil)
	if err != nil {
		return err
	}
	return s.run(ctx, settings, s.log, func(context.Context) error { return nil })
}

// serveDemo plays the demo's story to joorsync and then goes on serving. The
// log goes to a file, so that the story can be read.
func (s *service) serveDemo(ctx context.Context) error {
	d := demo.New()
	defer d.Close()
	simulated := d.Env()
	simulated["JOORSYNC_PUBLIC_URL"] = s.env.url(listenVariable)
	settings, err := s.configure(simulated)
	if err != nil {
		return err
	}
	logFile, err := os.OpenFile(filepath.Join(s.dir, "joorsync.log"), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer logFile.Close()

	log := slog.New(slog.NewTextHandler(logFile, &slog.HandlerOptions{Level: settings.LogLevel}))
	return s.run(ctx, settings, log, func(ctx context.Context) error {
		if err := d.Run(ctx, demo.Target{PublicURL: settings.PublicURL, DatabaseURL: settings.DatabaseURL}, s.out); err != nil {
			return fmt.Errorf("%w; the log is in %s", err, logFile.Name())
		}
		s.announce("The demo is over, and joorsync goes on running.")
		return nil
	})
}

// configure lays the back ends' addresses and more over the user's variables.
// It saves what it added, and never the user's own secrets.
func (s *service) configure(more environment) (config.Settings, error) {
	added := s.env.wiring(s.backends.addresses(), s.log)
	maps.Copy(added, more)
	if err := added.save(s.envFile()); err != nil {
		return config.Settings{}, err
	}
	maps.Copy(s.env, added)
	return config.From(s.env)
}

// run serves until ctx ends, and calls whenReady once webhooks are taken.
func (s *service) run(ctx context.Context, settings config.Settings, log *slog.Logger, whenReady func(context.Context) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		temporal := client.Options{HostPort: s.backends.temporal.address, Namespace: namespace}
		return app.Serve(ctx, settings, app.Options{Ingress: true, Worker: true, Temporal: temporal, Log: log})
	})
	group.Go(func() error {
		if err := awaitOK(ctx, s.env.url(listenVariable)+"/healthz"); err != nil {
			return err
		}
		s.announce("joorsync is running.")
		return whenReady(ctx)
	})
	return group.Wait()
}

// announce names the password's file and not the password, as this may end up in a log.
func (s *service) announce(headline string) {
	db := s.backends.postgres
	psql := fmt.Sprintf("PGPASSWORD=$(cat %s) psql -h %s -p %d -U %s %s", shell.Quote(db.PasswordFile()), loopback, db.Port, postgres.User, mirrorDatabase)
	_, _ = fmt.Fprintf(s.out, `
%s Ctrl-C stops it; its data stays in %s.

  Temporal UI  %s
  Webhooks     %s/webhooks/joor
  Read API     %s/products
  SQL          %s
  Commands     . %s && %s status
`, headline, s.dir, s.backends.ui.url, s.env.url(listenVariable), s.env.url(adminListenVariable), psql, shell.Quote(s.envFile()), joorsyncCommand())
}

// joorsyncCommand is how to run joorsync here: someone who tries the demo in a
// clone has installed nothing.
func joorsyncCommand() string {
	_, notInstalled := exec.LookPath("joorsync")
	if _, err := os.Stat("cmd/joorsync"); notInstalled != nil && err == nil {
		return "go run ./cmd/joorsync"
	}
	return "joorsync"
}

func (s *service) envFile() string { return filepath.Join(s.dir, "env") }
