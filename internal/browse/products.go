package browse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"joorsync/internal/store"
	"joorsync/internal/store/mirror"
	"joorsync/internal/store/search"
)

// Product returns a product that was in a state at a time, which is zero for now. If there is none, the error is store.ErrNotFound.
func Product(ctx context.Context, mirror *mirror.Store, k store.Key, state search.State, at time.Time) (search.Product, error) {
	product, err := search.Get(ctx, mirror, k, state, at)
	// Asking second saves a snapshot: if pruning came in between, the answer is an error.
	return product, cmp.Or(Catalog{mirror}.reach(ctx, at), err)
}

// ProductInAny returns the live or deleted products that some accounts have under an ID. It is an error if there is none.
func ProductInAny(ctx context.Context, mirror *mirror.Store, accounts []string, id string, at time.Time) (found []search.Product, _ error) {
	for _, account := range accounts {
		product, err := Product(ctx, mirror, store.Key{Account: account, ID: id}, search.LiveOrDeleted, at)
		if err == nil {
			found = append(found, product)
		} else if !errors.Is(err, store.ErrNotFound) {
			return nil, err
		}
	}
	switch {
	case len(found) > 0:
		return found, nil
	case at.IsZero():
		return nil, fmt.Errorf("there is no product with the ID %q: to find one by its name or style number, use joorsync products list --search", id)
	}
	return nil, fmt.Errorf("there was no product with the ID %q at %s", id, at.Format(time.RFC3339))
}

// ProductList is the products that pass a filter, in byte order of their accounts and IDs.
type ProductList struct {
	search.Filter
	db store.Querier
}

// Products prepares a list. If no collection has the name that the filter gives, it takes those whose names begin with it.
func (c Catalog) Products(ctx context.Context, f search.Filter) (ProductList, error) {
	list := ProductList{f, c.db}
	if err := c.reach(ctx, f.At); err != nil || f.Query.Collection == "" {
		return list, err
	}
	exact, err := search.HasCollection(ctx, c.db, f)
	list.Query.Beginning = !exact
	return list, err
}

// GuessedCollections names the collections of a product that the list took for the filter's, because their names begin with it.
func (l ProductList) GuessedCollections(p search.Product) []string {
	if !l.Query.Beginning {
		return nil
	}
	text, _ := search.Product{Collections: p.Collections}.Text() // the search has read it before
	return l.Query.CollectionsOf(text)
}

// Page returns the products after a key.
func (l ProductList) Page(ctx context.Context, after store.Key, maxRows, maxBytes int) (search.Page, error) {
	return search.Find(ctx, l.db, l.Filter, after, maxRows, maxBytes)
}

// All yields every product, and holds only a few in memory.
func (l ProductList) All(ctx context.Context) iter.Seq2[search.Product, error] {
	return everyPage(func(after store.Key, maxRows int) ([]search.Product, *store.Key, error) {
		page, err := l.Page(ctx, after, maxRows, pageBytes)
		return page.Products, page.Next, err
	})
}

// Length counts the products. It is 0 if only reading them all would tell.
func (l ProductList) Length(ctx context.Context) (int, error) {
	return search.Count(ctx, l.db, l.Filter)
}
