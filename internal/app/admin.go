package app

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"joorsync/internal/readapi"
)

// serveAdmin runs the private port until ctx ends.
func (p *process) serveAdmin(ctx context.Context) error {
	listener, err := p.listen(ctx, "admin", "JOORSYNC_ADMIN_LISTEN", p.settings.AdminListen)
	if err != nil {
		return err
	}
	router := chi.NewRouter()
	router.Handle("/metrics", promhttp.HandlerFor(p.metrics, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError}))
	router.Handle("/*", readapi.New(readapi.Options{
		Mirror: p.reads, Accounts: p.accounts, Address: listener.Addr(), Token: p.settings.AdminToken, Log: p.Log,
	}))

	server := &http.Server{
		Handler:        router,
		ConnState:      readapi.LimitConnections(),
		MaxHeaderBytes: 16 << 10,
		ReadTimeout:    5 * time.Second,
		IdleTimeout:    2 * time.Minute,
		BaseContext:    func(net.Listener) context.Context { return ctx },
	}
	context.AfterFunc(ctx, func() { _ = server.Close() }) // it serves only reads, which a client can repeat
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
