// Package reconcile holds the rules of a reconciliation: whether an export is
// whole, whether it is trusted, and what its rows may change. It does no I/O and
// never reads a clock.
//
// An export may be partial, may lag behind the webhooks, and may carry fewer
// fields than they do. No rule here assumes otherwise.
package reconcile

import (
	"time"

	"joorsync/internal/catalog"
)

// Export is all that is known of one reading of the export before its rows are judged.
type Export struct {
	Source  string        // the ID of the workflow that reads it
	BeganAt time.Time     // an arrival stamp, taken before the first row was asked for
	Lag     time.Duration // how far it may be behind JOOR's webhooks

	// File marks a saved export. Nothing says when that was made but for the
	// versions in it, so it gets no credit for being read now.
	File   bool
	Newest time.Time // the greatest version in it

	Whole     bool          // a product without a row is not in the export
	Fields    *Field        // what its rows carry
	Untrusted catalog.Parts // where it may replace nothing that a webhook set
}

// insideLag reports whether the export may not yet show what happened at a time.
func (x Export) insideLag(at time.Time) bool { return !at.Before(x.BeganAt.Add(-x.Lag)) }

// asChange makes a change out of some parts of a row. A file's row may be as old as
// its own version, so that is its arrival: it then outranks no later delete.
func (x Export) asChange(row catalog.Event, parts catalog.Parts) catalog.Change {
	row.Named = parts
	c := catalog.Change{Event: row, ArrivedAt: x.BeganAt, Source: x.Source, FromExport: true}
	if x.File && row.Version.Before(x.BeganAt) {
		c.ArrivedAt = catalog.Arrival(row.Version)
	}
	return c
}

// smallCount is the most products from which no conclusion is drawn.
const smallCount = 10

// isLargeShare reports whether n is too large a share of total to be chance: over a
// tenth, and more than ten.
func isLargeShare(n, total int) bool { return n > smallCount && n*10 > total }

func earliest(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}
