// Package logs makes joorsync's log, and keeps a repeated warning from flooding it.
package logs

import (
	"log/slog"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/term"
	"golang.org/x/time/rate"
)

// New logs to standard error: text on a terminal, and JSON lines elsewhere.
func New(level slog.Level) *slog.Logger {
	options := &slog.HandlerOptions{Level: level}
	if term.IsTerminal(int(os.Stderr.Fd())) {
		return slog.New(slog.NewTextHandler(os.Stderr, options))
	}
	return slog.New(slog.NewJSONHandler(os.Stderr, options))
}

// Throttled is a log for warnings that may come very often. It is safe for concurrent use.
type Throttled struct {
	log     *slog.Logger
	limiter *rate.Limiter
	skipped atomic.Int64
}

// Throttle lets the first few warnings through at once, and then one in each interval.
func Throttle(log *slog.Logger, first int, interval time.Duration) *Throttled {
	return &Throttled{log: log, limiter: rate.NewLimiter(rate.Every(interval), first)}
}

// Warn logs a warning, or skips it. The next one that is logged counts the skipped ones as not_logged.
func (t *Throttled) Warn(msg string, attrs ...any) {
	if !t.limiter.Allow() {
		t.skipped.Add(1)
		return
	}
	if n := t.skipped.Swap(0); n > 0 {
		attrs = append(attrs, "not_logged", n)
	}
	t.log.Warn(msg, attrs...)
}
