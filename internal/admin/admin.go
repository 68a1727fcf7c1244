// Package admin is the private port. It serves /metrics, and the read API that
// openapi.yaml describes.
package admin

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// Serve answers on the listener until ctx ends.
func Serve(ctx context.Context, listener net.Listener, metrics prometheus.Gatherer, options Options) error {
	options.Address = listener.Addr()
	router := chi.NewRouter()
	router.Handle("/metrics", promhttp.HandlerFor(metrics, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError}))
	router.Handle("/*", API(options))
	server := &http.Server{
		Handler:        router,
		ConnState:      LimitConnections(),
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
