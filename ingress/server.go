// Package ingress is the public port. It verifies JOOR's webhook requests,
// makes each one durable in Temporal or in the inbox, and only then answers 200.
//
// Its one other answer is 503: JOOR tries again after that, whereas some
// statuses end a subscription.
package ingress

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
	"github.com/prometheus/client_golang/prometheus"

	"joorsync/internal/catalog"
	"joorsync/internal/config"
	"joorsync/internal/logs"
)

// Starter starts a delivery's workflow.
type Starter interface {
	// StartDelivery returns once Temporal has the delivery. A repeat is false, nil.
	StartDelivery(ctx context.Context, d catalog.Delivery) (started bool, err error)
	Ping(ctx context.Context) error
}

// Inbox keeps the deliveries that Temporal cannot take.
type Inbox interface {
	// Put returns once the delivery is durable. A repeat is no error.
	Put(ctx context.Context, d catalog.Delivery) error
	Ping(ctx context.Context) error
}

// Journal hears what became of each webhook request. Its methods must not block.
type Journal interface {
	Accepted(account string)
	// Refused gets an account that exists or else "", and a reason of the rejections metric.
	Refused(account, reason string)
}

type noJournal struct{}

func (noJournal) Accepted(string)        {}
func (noJournal) Refused(string, string) {}

// Options is what Serve needs.
type Options struct {
	Accounts   config.Accounts
	Starter    Starter
	Inbox      Inbox
	Journal    Journal // may be nil
	Log        *slog.Logger
	Metrics    prometheus.Registerer
	CaptureDir string        // where rejected requests are saved; "" saves none
	Tolerance  time.Duration // how far a timestamp may be from our clock
}

// Serve answers on ln until ctx ends, finishes the requests in flight, and
// returns nil. It closes ln.
func Serve(ctx context.Context, ln net.Listener, opts Options) error {
	return serve(ctx, ln, opts, defaultLimits)
}

func serve(ctx context.Context, ln net.Listener, opts Options, lim limits) error {
	h, err := newHandler(opts, lim)
	if err != nil {
		_ = ln.Close()
		return err
	}
	h.checkSetUp()
	server := &http.Server{
		Handler:                      h.routes(),
		MaxHeaderBytes:               maxHeaderBytes,
		ReadHeaderTimeout:            lim.headerTime,
		ReadTimeout:                  lim.bodyTime,
		WriteTimeout:                 lim.bodyTime + lim.answerTime + writeTime,
		IdleTimeout:                  idleTime,
		DisableGeneralOptionsHandler: true,
		ConnContext:                  withConn,
		ErrorLog:                     slog.NewLogLogger(opts.Log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(newListener(ln, lim.strangers, h.refusals)) }()
	select {
	case err = <-failed:
		err = fmt.Errorf("accept webhook requests: %w", err)
	case <-ctx.Done():
	}

	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTime)
	defer cancel()
	if server.Shutdown(grace) != nil {
		opts.Log.Warn("closing webhook requests that are still being sent", "waited", stopTime)
		_ = server.Close()
	}
	return err
}

// handler holds what the routes share.
type handler struct {
	log       *slog.Logger
	limits    limits
	tolerance time.Duration
	accounts  *accounts
	intake    *intake
	dispatch  *dispatcher
	readiness *readiness
	capture   capture
	refusals  *refusals
	journal   Journal
	metrics   *metrics
	madeIDs   *logs.Throttled
}

func newHandler(opts Options, lim limits) (*handler, error) {
	capture, err := newCapture(opts.CaptureDir, opts.Log)
	if err != nil {
		return nil, err
	}
	m := newMetrics(opts.Metrics)
	return &handler{
		log:       opts.Log,
		limits:    lim,
		tolerance: opts.Tolerance,
		accounts:  &accounts{source: opts.Accounts, metrics: m},
		intake:    newIntake(lim),
		dispatch:  newDispatcher(opts, lim),
		readiness: &readiness{starter: opts.Starter, inbox: opts.Inbox},
		capture:   capture,
		refusals:  newRefusals(opts.Log, m, lim.lingerTime),
		journal:   cmp.Or[Journal](opts.Journal, noJournal{}),
		metrics:   m,
		madeIDs:   throttled(opts.Log),
	}, nil
}

// checkSetUp says at start what would otherwise show only when a delivery fails.
func (h *handler) checkSetUp() {
	for _, settings := range h.accounts.source.All() {
		a, refused := h.accounts.lookup(settings.Name)
		switch {
		case refused != nil:
		case a.unusable != nil:
			h.log.Warn("webhooks get 503 until their signature can be checked", "account", a.name, "cause", a.unusable.Error())
		case !a.scheme.SignsTimestamp():
			h.log.Warn("old requests cannot be refused, as JOOR_SIGNED_CONTENT has no {timestamp}", "account", a.name)
		}
	}
	if file, err := unlinkedFile(); err != nil {
		h.log.Warn("large bodies get 503 until TMPDIR names a writable directory", "error", err)
	} else {
		_ = file.Close()
	}
}

func (h *handler) routes() http.Handler {
	r := chi.NewRouter()
	// CleanPath routes a last or doubled slash as if it were not there, with no redirect.
	r.Use(h.recoverPanic, middleware.CleanPath)
	r.Post("/webhooks/joor", h.webhook)
	r.Post("/webhooks/joor/{account}", h.webhook)
	// Only a signed request keeps its connection open.
	health := r.With(middleware.SetHeader("Connection", "close"))
	for _, method := range []string{http.MethodGet, http.MethodHead} {
		health.MethodFunc(method, "/healthz", h.healthz)
		health.MethodFunc(method, "/readyz", h.readyz)
	}
	r.NotFound(h.noRoute)
	r.MethodNotAllowed(h.noRoute)
	return r
}

func (h *handler) noRoute(w http.ResponseWriter, r *http.Request) {
	h.refusals.answer(w, r, refuse(noRoute,
		"no such route: POST deliveries to /webhooks/joor or /webhooks/joor/{account}, or GET /healthz or /readyz"))
}

// recoverPanic answers 503 where net/http would drop the connection.
func (h *handler) recoverPanic(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer func() {
			if p := recover(); p != nil {
				h.refusals.answer(w, r, refuse(internal, "internal error: see joorsync's log").because(panicError(p)))
			}
		}()
		next.ServeHTTP(w, r)
	})
}

func panicError(p any) error { return fmt.Errorf("panic: %v\n%s", p, debug.Stack()) }
