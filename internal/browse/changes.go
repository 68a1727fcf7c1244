package browse

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"joorsync/internal/catalog"
	"joorsync/internal/catalog/diff"
	"joorsync/internal/catalog/label"
	"joorsync/internal/store"
	"joorsync/internal/store/feed"
	"joorsync/internal/store/history"
)

// Change is a row of joor.history, with what a person wants to know of it.
type Change struct {
	history.Row
	Name        string       `json:"name"`        // the product's, at the time
	Differences []diff.Entry `json:"differences"` // none for a product that came or went
}

// Headline says what happened, for a change that has no Differences.
func (c Change) Headline() string {
	switch {
	case !c.cameOrWent():
		return "rewritten" // such as 1e2 to 100, which jsonb does not tell apart
	case c.After.Kind() == 'n':
		return "deleted"
	}
	return "created"
}

func (c Change) cameOrWent() bool { return c.Part == catalog.WholeProduct.Subject() }

// ChangeList is the changes that pass a filter, newest first.
type ChangeList struct {
	Begins time.Time // when the history does
	// Field leaves out the differences whose field lacks this text, and the changes that then have none.
	Field string

	filter history.Filter
	db     store.Querier
}

// Changes prepares a list. It may begin before the history does, but must not end before then.
func (c Catalog) Changes(ctx context.Context, f history.Filter) (ChangeList, error) {
	begins, err := history.Begins(ctx, c.db)
	return ChangeList{Begins: begins, filter: f, db: c.db}, cmp.Or(err, checkReach(begins, f.Until))
}

// Page returns the changes before a cursor, and the cursor of the next page if there is one.
func (l ChangeList) Page(ctx context.Context, before feed.Cursor, maxChanges, maxBytes int) ([]Change, *feed.Cursor, error) {
	page, err := history.Read(ctx, l.db, l.filter, before, maxChanges, maxBytes)
	if err != nil {
		return nil, nil, err
	}
	var changes []Change
	for _, row := range page.Rows {
		change := Change{Row: row, Name: label.Of(row.Core).Name}
		if !change.cameOrWent() {
			if change.Differences, err = diff.Compare(row.Before, row.After); err != nil {
				return nil, nil, fmt.Errorf("compare the %s of product %q: %w", row.Part, row.ProductID, err)
			}
		}
		change.Differences = slices.DeleteFunc(change.Differences, func(e diff.Entry) bool {
			return !strings.Contains(strings.ToLower(e.Field), strings.ToLower(l.Field))
		})
		if l.Field == "" || len(change.Differences) > 0 {
			changes = append(changes, change)
		}
	}
	return changes, page.Next, nil
}

// All yields every change, and holds only a few in memory.
func (l ChangeList) All(ctx context.Context) iter.Seq2[Change, error] {
	return everyPage(func(before feed.Cursor, maxRows int) ([]Change, *feed.Cursor, error) {
		return l.Page(ctx, before, maxRows, pageBytes)
	})
}

// Length counts the changes. It is 0 if only reading them all would tell.
func (l ChangeList) Length(ctx context.Context) (int, error) {
	if l.Field != "" {
		return 0, nil
	}
	return history.Count(ctx, l.db, l.filter)
}
