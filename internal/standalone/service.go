package standalone

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"

	"go.temporal.io/sdk/client"
	"golang.org/x/sync/errgroup"

	"joorsync/internal/app"
	"joorsync/internal/cli/shell"
	"joorsync/internal/config"
	"joorsync/internal/standalone/postgres"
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
	settings, err := s.configure(s.env.wiring(s.backends.addresses(), s.log))
	if err != nil {
		return err
	}
	return s.run(ctx, settings, s.log, func(context.Context) error {
		s.announce("joorsync is running.")
		return nil
	})
}

// configure lays variables over the user's. It saves those, and never the user's own secrets.
func (s *service) configure(added environment) (config.Settings, error) {
	s.env["JOORSYNC_WATCH_DISK"] = cmp.Or(s.env["JOORSYNC_WATCH_DISK"], s.dir)
	if err := added.save(s.envFile()); err != nil {
		return config.Settings{}, err
	}
	maps.Copy(s.env, added)
	return config.From(s.env)
}

// run serves until ctx ends or whenReady fails. It calls that once webhooks are taken.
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
		return whenReady(ctx)
	})
	return group.Wait()
}

// awaitOK waits until a local URL answers 200.
func awaitOK(ctx context.Context, url string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	direct := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	return await(ctx, func() error {
		response, err := direct.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("%s answers %s", url, response.Status)
		}
		return nil
	})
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
