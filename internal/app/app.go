// Package app wires joorsync's parts into a running process.
package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"golang.org/x/sync/errgroup"

	"joorsync/ingress"
	"joorsync/internal/accounts"
	"joorsync/internal/admin"
	"joorsync/internal/config"
	"joorsync/internal/inspect"
	"joorsync/internal/metrics"
	"joorsync/internal/notify"
	"joorsync/internal/publish"
	"joorsync/internal/starter"
	"joorsync/internal/store/inbox"
	"joorsync/internal/store/mirror"
	"joorsync/worker"
)

// Options says what a process does.
type Options struct {
	Ingress  bool
	Worker   bool
	Temporal client.Options
	Log      *slog.Logger
}

// process holds what the roles share.
type process struct {
	Options
	settings config.Settings
	metrics  *prometheus.Registry
	mirror   *mirror.Store
	reads    *mirror.Store // a second pool for the mirror, so that readers and writers cannot starve each other
	sends    *mirror.Store // and a third, for the destinations
	inbox    *inbox.Store
	temporal *starter.Starter
	vault    *accounts.Vault
	accounts *accounts.Live

	fingerprint string // of the mirror; set by awaitBackEnds
	journal     *inspect.Journal
	recipients  []notify.Recipient
}

// Serve runs until ctx ends, and then stops gracefully. It listens first and
// connects to its back ends afterwards, so it starts while they are down.
func Serve(ctx context.Context, settings config.Settings, options Options) (err error) {
	p := &process{Options: options, settings: settings, metrics: prometheus.NewRegistry()}
	p.metrics.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))

	if p.mirror, err = mirror.Open(settings.DatabaseURL, 16); err != nil {
		return err
	}
	defer p.mirror.Close()
	if p.reads, err = mirror.Open(settings.DatabaseURL, 4); err != nil {
		return err
	}
	defer p.reads.Close()
	if p.sends, err = mirror.Open(settings.DatabaseURL, 8); err != nil {
		return err
	}
	defer p.sends.Close()
	if p.inbox, err = inbox.Open(settings.InboxDatabaseURL, 8); err != nil {
		return err
	}
	defer p.inbox.Close()
	p.Temporal.Logger = log.NewStructuredLogger(p.Log)
	p.Temporal.MetricsHandler = metrics.NewSDKHandler(p.metrics)
	// The SDK's gzip takes a tenth of a delivery's time, to save a few kilobytes.
	p.Temporal.ConnectionOptions.GrpcCompression = &client.GrpcCompressionNone{}
	c, err := client.NewLazyClient(p.Temporal)
	if err != nil {
		return fmt.Errorf("the Temporal settings: %w", err)
	}
	defer c.Close()
	p.temporal = starter.New(c, cmp.Or(p.Temporal.Namespace, client.DefaultNamespace), p.Log)
	if p.vault, err = accounts.NewVault(p.reads, settings); err != nil {
		return err
	}
	p.accounts = accounts.NewLive(p.vault, p.inbox, p.Log)
	// Read the accounts before listening, so that a restart refuses none of their deliveries. Refresh logs a failure.
	_ = p.accounts.Refresh(ctx)
	if p.journal, err = inspect.NewJournal(settings, p.accounts, p.Worker); err != nil {
		return err
	}
	if p.recipients, err = notify.Recipients(settings.NotifyURL); err != nil {
		return err
	}
	p.metrics.MustRegister(metrics.NewCollector(p.statusSources(), p.accounts))

	return p.run(ctx)
}

func (p *process) run(ctx context.Context) error {
	group, running := errgroup.WithContext(ctx)
	if p.Ingress {
		group.Go(func() error { return p.serveIngress(running) })
	}
	group.Go(func() error { return p.serveAdmin(running) })
	group.Go(func() error { return p.accounts.Run(running) })
	group.Go(func() error { return p.watch(running) })
	group.Go(func() error {
		if err := p.awaitBackEnds(running); err != nil || !p.Worker {
			return err
		}
		host, _ := os.Hostname() // only for people to read
		worker.Run(running, worker.Deps{
			Identity: starter.WorkerIdentity(fmt.Sprintf("%d@%s", os.Getpid(), host), p.fingerprint),
			Temporal: p.temporal, Mirror: p.mirror, Inbox: p.inbox,
			Accounts: p.accounts, Settings: p.settings, Log: p.Log, Metrics: p.metrics,
			Destinations: p.sends.Destinations, Publisher: publish.New(p.sends.Destinations, p.vault, p.Log),
		})
		return nil
	})
	group.Go(func() error { return p.await(running, "the inbox", p.inbox.Migrate) })

	err := group.Wait()
	if ctx.Err() != nil && (err == nil || errors.Is(err, context.Canceled)) {
		p.Log.Info("stopped")
		return nil
	}
	return err
}

func (p *process) serveIngress(ctx context.Context) error {
	listener, err := p.listen(ctx, "public", "JOORSYNC_LISTEN", p.settings.Listen)
	if err != nil {
		return err
	}
	return ingress.Serve(ctx, listener, ingress.Options{
		Accounts: p.accounts, Starter: p.temporal, Inbox: p.inbox, Journal: p.journal, Log: p.Log, Metrics: p.metrics,
		CaptureDir: p.settings.CaptureDir, Tolerance: p.settings.TimestampTolerance,
	})
}

func (p *process) serveAdmin(ctx context.Context) error {
	listener, err := p.listen(ctx, "admin", "JOORSYNC_ADMIN_LISTEN", p.settings.AdminListen)
	if err != nil {
		return err
	}
	return admin.Serve(ctx, listener, p.metrics, admin.Options{
		Mirror: p.reads, Accounts: p.accounts, PublicURL: p.settings.PublicURL, Token: p.settings.AdminToken, Log: p.Log,
	})
}

func (p *process) listen(ctx context.Context, port, setting, address string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("open the %s port: %w; set %s to a free address", port, err, setting)
	}
	p.Log.Info("listening", "port", port, "address", listener.Addr().String())
	return listener, nil
}
