package standalone

import (
	"context"
	"log/slog"
	"os"
	"sync/atomic"

	"go.temporal.io/server/common/log/tag"
)

// temporalLog passes the server's errors to our log as warnings, since the
// server retries. Its other lines, and the errors of a shutdown, are for debugging.
type temporalLog struct {
	log      *slog.Logger
	stopping atomic.Bool
}

func (l *temporalLog) Debug(string, ...tag.Tag)           {}
func (l *temporalLog) Info(msg string, tags ...tag.Tag)   { l.write(slog.LevelDebug, msg, tags) }
func (l *temporalLog) Warn(msg string, tags ...tag.Tag)   { l.write(slog.LevelDebug, msg, tags) }
func (l *temporalLog) DPanic(msg string, tags ...tag.Tag) { l.Error(msg, tags...) }

func (l *temporalLog) Error(msg string, tags ...tag.Tag) {
	if l.stopping.Load() {
		l.write(slog.LevelDebug, msg, tags)
	} else {
		l.write(slog.LevelWarn, msg, tags)
	}
}

func (l *temporalLog) Panic(msg string, tags ...tag.Tag) {
	l.write(slog.LevelError, msg, tags)
	panic(msg)
}

func (l *temporalLog) Fatal(msg string, tags ...tag.Tag) {
	l.write(slog.LevelError, msg, tags)
	os.Exit(1)
}

func (l *temporalLog) write(level slog.Level, msg string, tags []tag.Tag) {
	if !l.log.Enabled(context.Background(), level) {
		return
	}
	attrs := make([]slog.Attr, len(tags))
	for i, t := range tags {
		attrs[i] = slog.Any(t.Key(), t.Value())
	}
	l.log.LogAttrs(context.Background(), level, "temporal server: "+msg, attrs...)
}
