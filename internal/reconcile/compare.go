// Package reconcile holds the rules of a reconciliation: whether an export is
// whole, whether it is trusted, and what its rows may change. It does no I/O and
// never reads a clock.
//
// An export may be partial, may lag behind the webhooks, and may carry fewer
// fields than they do. No rule here assumes otherwise.
//
// The files are named after the steps of a run: read, check and compare. The apply
// step uses the rules of compare again. "Ours" is the mirror, and "theirs" the export.
package reconcile

import (
	"time"

	"joorsync/internal/catalog"
)

// Export describes one reading of the export, for judging its rows.
type Export struct {
	Source  string        // the ID of the workflow that reads it
	BeganAt time.Time     // an arrival stamp, taken before the first row was asked for
	Lag     time.Duration // how far it may be behind JOOR's webhooks

	// File marks a saved export. Only its versions say how old it is, so
	// reading it now does not make it current.
	File   bool
	Newest time.Time // the greatest version in it

	Whole     bool          // it is complete, so JOOR does not export a product that has no row here
	Fields    *Field        // what its rows carry
	Untrusted catalog.Parts // parts in which it may not replace what a webhook set
}

// insideLag reports whether a time is so recent that the export may not show it yet.
func (x Export) insideLag(at time.Time) bool { return !at.Before(x.BeganAt.Add(-x.Lag)) }

// asChange makes a change out of some parts of a row. A file's row may be as old as
// its own version, so that counts as its arrival: it then cannot undo a later delete.
func (x Export) asChange(row catalog.Event, parts catalog.Parts) catalog.Change {
	row.Named = parts
	c := catalog.Change{Event: row, ArrivedAt: x.BeganAt, Source: x.Source, FromExport: true}
	if x.File && row.Version.Before(x.BeganAt) {
		c.ArrivedAt = catalog.Arrival(row.Version)
	}
	return c
}

// smallCount is the largest number of products that is too few to conclude anything from.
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
