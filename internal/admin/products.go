package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"joorsync/internal/browse"
	"joorsync/internal/catalog/match"
	"joorsync/internal/store"
	"joorsync/internal/store/search"
)

type productPage struct {
	Products []search.Product `json:"products"`
	Next     *string          `json:"next"`
	Cursor   string           `json:"cursor,omitzero"`
	At       time.Time        `json:"at,omitzero"`
}

func (a *api) product(ctx context.Context, r request) (any, error) {
	at, err := r.time("at")
	if err := cmp.Or(checkProductID("id", r.productID), err); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	product, err := browse.Product(ctx, a.Mirror, store.Key{Account: r.account, ID: r.productID}, search.Live, at.End)
	if errors.Is(err, store.ErrNotFound) {
		return nil, productNotFound("account %s has no live product %.255q", r)
	}
	return product, err
}

func productNotFound(format string, r request) error {
	return &apiError{http.StatusNotFound, "product_not_found", fmt.Sprintf(format, r.account, r.productID)}
}

func (a *api) products(ctx context.Context, r request) (any, error) {
	after := store.Key{Account: r.account, ID: r.query.Get("after")}
	limit, limitErr := r.limit()
	at, atErr := r.time("at")
	if err := cmp.Or(checkProductID("after", after.ID), limitErr, atErr); err != nil {
		return nil, err
	}
	query, err := match.Parse(r.query.Get("q"), r.query.Get("collection"))
	if err != nil {
		return nil, badRequest("%v", err)
	}
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()

	reply := productPage{At: at.End.UTC()}
	if at.End.IsZero() { // the feed does not go on from an earlier catalog
		// Read the cursor first, so that the feed has every change that the page misses.
		head, err := a.Mirror.Feed.Head(ctx)
		if err != nil {
			return nil, err
		}
		reply.Cursor = formatCursor(head)
	}
	err = browse.Read(ctx, a.Mirror, func(c browse.Catalog) error {
		list, err := c.Products(ctx, search.Filter{Accounts: []string{r.account}, Query: query, At: at.End})
		if err != nil {
			return err
		}
		page, err := list.Page(ctx, after, limit, maxPageBytes)
		if reply.Products = page.Products; page.Next != nil {
			reply.Next = &page.Next.ID
		}
		return err
	})
	return reply, err
}
