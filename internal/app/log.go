package app

import (
	"log/slog"
	"os"

	"golang.org/x/term"
)

// NewLog logs to standard error: text on a terminal, and JSON lines elsewhere.
func NewLog(level slog.Level) *slog.Logger {
	options := &slog.HandlerOptions{Level: level}
	if term.IsTerminal(int(os.Stderr.Fd())) {
		return slog.New(slog.NewTextHandler(os.Stderr, options))
	}
	return slog.New(slog.NewJSONHandler(os.Stderr, options))
}
