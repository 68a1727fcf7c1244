// Package search reads products: all of them or those that match a query, now or at an
// earlier time. It also keeps the index that makes a search quick.
//
// The index only proposes candidates, and package match decides. So a search is
// right however far the index is behind.
package search

import (
	"context"
	"time"

	"joorsync/internal/catalog/match"
	"joorsync/internal/store"
)

// Filter picks products.
type Filter struct {
	Accounts []string
	Query    match.Query
	State    State
	At       time.Time // zero for now
}

// Page is some products, in byte order of their accounts and IDs.
type Page struct {
	Products []Product
	Next     *store.Key // the following page comes after it; nil if there is none
}

const (
	// maxRounds is how often one page reads candidates. It bounds the time of a search
	// that the index cannot help, so a page can be short and still have a next one.
	maxRounds = 20
	// A round reads this much at most. The first reads no more than the page takes, as all may match.
	candidatesAtOnce, maxBytesAtOnce = 1000, 4 << 20
)

// Find returns the products after a key. The page ends at maxRows, or once its JSON has
// reached maxBytes. db must be a snapshot.
func Find(ctx context.Context, db store.Querier, f Filter, after store.Key, maxRows, maxBytes int) (page Page, _ error) {
	bytes, step := 0, maxRows
	for range maxRounds {
		keys, err := f.candidates(ctx, db, after, step+1) // one more, to know whether this is the end
		if err != nil {
			return page, store.Wrap(err, "search the products")
		}
		found, done, err := load(ctx, db, keys[:min(step, len(keys))], f.State, f.At, maxBytesAtOnce)
		if err != nil {
			return page, err
		}
		for _, p := range found {
			if matches, err := f.matches(p); err != nil {
				return page, err
			} else if !matches {
				continue
			}
			page.Products, bytes = append(page.Products, p), bytes+p.size()
			if len(page.Products) == maxRows || bytes >= maxBytes {
				if p.Key() != keys[len(keys)-1] {
					page.Next = new(p.Key())
				}
				return page, nil
			}
		}
		if done == len(keys) {
			return page, nil
		}
		after, step = keys[done-1], candidatesAtOnce
	}
	page.Next = &after
	return page, nil
}

func (f Filter) matches(p Product) (bool, error) {
	if f.Query.IsEmpty() {
		return true, nil
	}
	if len(f.Query.Words) == 0 { // the other parts would be read for nothing
		p = Product{Collections: p.Collections}
	}
	text, err := p.Text()
	return f.Query.Matches(text), err
}

// Count counts the products that a filter picks. It is 0 for one with a query or a time, which would take as long as Find.
func Count(ctx context.Context, db store.Querier, f Filter) (int, error) {
	if !f.Query.IsEmpty() || !f.At.IsZero() {
		return 0, nil
	}
	n, err := store.Value[int](db.Query(ctx, `SELECT count(*) FROM joor.product_state WHERE account = ANY ($1) AND version_at IS NOT NULL`+f.State.condition(), f.Accounts))
	return n, store.Wrap(err, "count the products")
}
