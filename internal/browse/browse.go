// Package browse answers questions about the catalog: which products there are or were, and
// what changed. The answers are values, so that commands and the API show the same thing.
package browse

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"time"

	"joorsync/internal/store"
	"joorsync/internal/store/history"
	"joorsync/internal/store/mirror"
)

// Catalog is the mirror and its history as they are at one moment, however long the reading takes.
type Catalog struct{ db store.Querier }

// Read calls read with the catalog, which must not be used afterwards.
func Read(ctx context.Context, mirror *mirror.Store, read func(Catalog) error) error {
	return mirror.Snapshot(ctx, func(db store.Querier) error { return read(Catalog{db}) })
}

// TooEarlyError says that the history does not reach back to a time.
type TooEarlyError struct{ Asked, Begins time.Time }

func (e *TooEarlyError) Error() string {
	begins := e.Begins.Add(time.Second - 1).In(e.Asked.Location()) // rounded up, so that it can be given as a time
	return fmt.Sprintf("the history begins at %s, so it cannot tell what the catalog was at %s", begins.Format(time.RFC3339), e.Asked.Format(time.RFC3339))
}

// reach returns a TooEarlyError unless the history reaches back to a time, or that is zero.
func (c Catalog) reach(ctx context.Context, at time.Time) error {
	if at.IsZero() {
		return nil
	}
	begins, err := history.Begins(ctx, c.db)
	return cmp.Or(err, checkReach(begins, at))
}

// checkReach is reach for a caller who knows when the history begins.
func checkReach(begins, at time.Time) error {
	if !at.IsZero() && at.Before(begins) {
		return &TooEarlyError{at, begins}
	}
	return nil
}

// The size of the pages in which a whole list is read. The first is short, as a table shows little more.
const (
	firstPageRows = 128
	pageRows      = 500
	pageBytes     = 4 << 20
)

// everyPage yields the rows of one page after another. A page that is the last has no next.
func everyPage[Row, Place any](page func(from Place, maxRows int) (rows []Row, next *Place, err error)) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		for from, maxRows := new(Place), firstPageRows; from != nil; maxRows = pageRows {
			rows, next, err := page(*from, maxRows)
			if err != nil {
				yield(*new(Row), err)
				return
			}
			for _, row := range rows {
				if !yield(row, nil) {
					return
				}
			}
			from = next
		}
	}
}
