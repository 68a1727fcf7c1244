package standalone

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"path/filepath"
	"syscall"

	"joorsync/internal/standalone/ports"
	"joorsync/internal/standalone/postgres"
)

// The databases in the private PostgreSQL.
const (
	mirrorDatabase     = "joorsync"
	inboxDatabase      = "joorsync_inbox"
	temporalDatabase   = "temporal"
	visibilityDatabase = "temporal_visibility"
)

// backends is everything that joorsync runs on.
type backends struct {
	postgres *postgres.Server
	temporal *temporalServer
	ui       *webUI
}

// addresses is what --backends-only prints.
type addresses struct {
	DatabaseURL       string `json:"database_url"`
	InboxDatabaseURL  string `json:"inbox_database_url"`
	TemporalAddress   string `json:"temporal_address"`
	TemporalNamespace string `json:"temporal_namespace"`
	TemporalUIURL     string `json:"temporal_ui_url"`
}

// startPostgres must be called first, because it locks the data directory.
func startPostgres(ctx context.Context, o Options, log *slog.Logger) (*backends, error) {
	server, err := postgres.Start(ctx, postgres.Options{
		Dir:        filepath.Join(o.dir(), "postgres"),
		Port:       int(o.PostgresPort),
		Disposable: o.Disposable,
		Repository: o.PostgresRepository,
		Log:        log,
	})
	switch {
	case errors.Is(err, postgres.ErrInUse):
		return nil, fmt.Errorf("the data directory %s is %w by another joorsync-standalone: stop that one, or choose another with --data-dir", o.dir(), postgres.ErrInUse)
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.ENOTDIR), errors.Is(err, syscall.EROFS):
		return nil, fmt.Errorf("%w; choose a directory that this user can write with --data-dir", err)
	case err != nil:
		return nil, err
	}
	return &backends{postgres: server}, nil
}

// startTemporal starts the server and its UI. Call stop even if it fails.
func (b *backends) startTemporal(ctx context.Context, o Options, log *slog.Logger) error {
	temporalPort, err := ports.CheckOrPick(loopback, int(o.TemporalPort), "--temporal-port")
	if err != nil {
		return err
	}
	if err := b.postgres.CreateDatabases(ctx, mirrorDatabase, inboxDatabase, temporalDatabase, visibilityDatabase); err != nil {
		return err
	}
	if b.temporal, err = startTemporalServer(ctx, b.postgres, temporalPort, o.Disposable, log); err != nil {
		return err
	}
	if err := b.temporal.createNamespace(ctx); err != nil {
		return err
	}
	uiPort, err := ports.CheckOrPick(loopback, int(o.UIPort), "--ui-port")
	if err != nil {
		return err
	}
	b.ui, err = startWebUI(ctx, b.temporal.address, uiPort)
	return err
}

func (b *backends) addresses() addresses {
	return addresses{
		DatabaseURL:       b.postgres.URL(mirrorDatabase),
		InboxDatabaseURL:  b.postgres.URL(inboxDatabase),
		TemporalAddress:   b.temporal.address,
		TemporalNamespace: namespace,
		TemporalUIURL:     b.ui.url,
	}
}

// stop ends whatever was started, in reverse order.
func (b *backends) stop() error {
	if b.ui != nil {
		_ = b.ui.listener.Close()
	}
	var err error
	if b.temporal != nil {
		err = b.temporal.stop()
	}
	return errors.Join(err, b.postgres.Stop())
}
