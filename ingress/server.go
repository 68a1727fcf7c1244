// Package ingress is the public port. It verifies JOOR's webhook requests,
// makes each one durable in Temporal or in the inbox, and only then answers 200.
//
// Every other answer is 503, because JOOR retries after a 503, while some other
// statuses end the subscription.
//
// Start reading at delivery.go. The limits on connections and memory are
// enforced by package receive.
package ingress

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"runtime/debug"
	"sync"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
	"github.com/prometheus/client_golang/prometheus"

	"joorsync/ingress/receive"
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

// Journal is told the outcome of each webhook request. Its methods must not block.
type Journal interface {
	Accepted(account string)
	// Refused gets "" for an unknown account. reason is a label of the rejections metric.
	Refused(account, reason string)
}

// Options is what Serve needs.
type Options struct {
	Accounts   config.Accounts
	Starter    Starter
	Inbox      Inbox
	Journal    Journal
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
	capture, err := newCapture(opts.CaptureDir, opts.Log)
	if err != nil {
		_ = ln.Close()
		return err
	}
	h := &handler{
		Options:      opts,
		answerTime:   lim.AnswerTime,
		server:       receive.NewServer(lim.Limits),
		dispatcher:   newDispatcher(opts, lim),
		readiness:    &readiness{starter: opts.Starter, inbox: opts.Inbox},
		capture:      capture,
		metrics:      newMetrics(opts.Metrics),
		refusalLogs:  newRefusalLogs(opts.Log),
		missingIDLog: throttled(opts.Log),
	}
	h.warnOfBadSettings()
	return h.server.Serve(ctx, ln, h.routes(), opts.Log, h.recordRefusal)
}

// handler holds what the routes share.
type handler struct {
	Options
	answerTime     time.Duration
	parsedAccounts sync.Map // name → *account
	server         *receive.Server
	dispatcher     *dispatcher
	readiness      *readiness
	capture        capture
	metrics        *metrics
	refusalLogs    map[receive.Reason]*logs.Throttled
	missingIDLog   *logs.Throttled
}

// warnOfBadSettings logs at the start what would otherwise show only when a delivery fails.
func (h *handler) warnOfBadSettings() {
	for _, settings := range h.Accounts.All() {
		a, refused := h.lookupAccount(settings.Name)
		switch {
		case refused != nil:
		case a.schemeErr != nil:
			h.Log.Warn("webhooks get 503 until their signature can be checked", "account", a.name, "cause", a.schemeErr.Error())
		case !a.scheme.SignsTimestamp():
			h.Log.Warn("old requests cannot be refused, as JOOR_SIGNED_CONTENT has no {timestamp}", "account", a.name)
		}
	}
	if file, err := receive.TempFile(); err != nil {
		h.Log.Warn("large bodies get 503 until TMPDIR names a writable directory", "error", err)
	} else {
		_ = file.Close()
	}
}

func (h *handler) routes() http.Handler {
	r := chi.NewRouter()
	// CleanPath ignores a trailing or doubled slash, without a redirect.
	r.Use(h.recoverPanic, middleware.CleanPath)
	r.Post("/webhooks/joor", h.delivery)
	r.Post("/webhooks/joor/{account}", h.delivery)
	// Only a verified request may keep its connection open.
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
	h.answerRefused(w, r, receive.Refuse(noRoute,
		"no such route: POST deliveries to /webhooks/joor or /webhooks/joor/{account}, or GET /healthz or /readyz"))
}

// recoverPanic answers 503 where net/http would drop the connection.
func (h *handler) recoverPanic(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer func() {
			if p := recover(); p != nil {
				h.answerRefused(w, r, receive.Refuse(receive.Internal, "internal error: see joorsync's log").WithErr(panicError(p)))
			}
		}()
		next.ServeHTTP(w, r)
	})
}

func panicError(p any) error { return fmt.Errorf("panic: %v\n%s", p, debug.Stack()) }
