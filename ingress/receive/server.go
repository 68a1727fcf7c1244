// Package receive reads HTTP requests from anyone on the internet, within fixed
// limits on connections, time, memory and disk.
//
// A request is unverified until the caller has checked its signature, which
// takes the whole body. When a limit is reached, the oldest or slowest
// unverified request is dropped, so that a flood cannot keep new requests out.
package receive

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/semaphore"
)

// Server serves one port and reads the bodies of its requests.
type Server struct {
	limits       Limits
	spool        *spool
	smallMemory  *semaphore.Weighted // for small bodies
	loadedMemory *semaphore.Weighted // for Body.Load
	peekMemory   *semaphore.Weighted // for Body.Peek, so that unverified bodies cannot use up loadedMemory
}

// NewServer returns a server that keeps to lim.
func NewServer(lim Limits) *Server {
	return &Server{
		limits:       lim,
		spool:        newSpool(lim.SpoolBytes),
		smallMemory:  semaphore.NewWeighted(lim.SmallBytes),
		loadedMemory: semaphore.NewWeighted(lim.LoadedBytes),
		peekMemory:   semaphore.NewWeighted(lim.LoadedBytes),
	}
}

// Serve answers on ln until ctx ends, finishes the requests in flight, and
// closes ln. It calls onRefusal for each request that is refused before it
// reaches the handler.
func (s *Server) Serve(ctx context.Context, ln net.Listener, handler http.Handler, log *slog.Logger, onRefusal OnRefusal) error {
	unverified, err := lru.New[*conn, struct{}](s.limits.UnverifiedConns)
	if err != nil {
		return errors.Join(err, ln.Close())
	}
	limited := &listener{Listener: ln, max: s.limits.UnverifiedConns, unverified: unverified, onRefusal: onRefusal}
	server := &http.Server{
		Handler:                      handler,
		MaxHeaderBytes:               MaxHeaderBytes,
		ReadHeaderTimeout:            s.limits.HeaderTime,
		ReadTimeout:                  s.limits.BodyTime,
		WriteTimeout:                 s.limits.BodyTime + s.limits.AnswerTime + writeTime,
		IdleTimeout:                  idleTime,
		DisableGeneralOptionsHandler: true,
		ConnContext:                  withConn,
		ErrorLog:                     slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(limited) }()
	select {
	case err = <-failed:
		err = fmt.Errorf("accept webhook requests: %w", err)
	case <-ctx.Done():
	}

	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTime)
	defer cancel()
	if server.Shutdown(grace) != nil {
		log.Warn("closing webhook requests that are still being sent", "waited", stopTime)
		_ = server.Close()
	}
	return err
}
