package admin

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"joorsync/internal/store"
	"joorsync/internal/store/products"
)

type productPage struct {
	Products []products.Row `json:"products"`
	Next     *string        `json:"next"`
	Cursor   string         `json:"cursor"`
}

func (a *api) product(ctx context.Context, r request) (any, error) {
	if err := checkProductID("id", r.productID); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	product, err := a.Mirror.Products.Get(ctx, r.account, r.productID)
	if errors.Is(err, store.ErrNotFound) {
		return nil, &apiError{http.StatusNotFound, "product_not_found", fmt.Sprintf("account %s has no live product %.255q", r.account, r.productID)}
	}
	return product, err
}

func (a *api) products(ctx context.Context, r request) (any, error) {
	after := r.query.Get("after")
	if err := checkProductID("after", after); err != nil {
		return nil, err
	}
	limit, err := r.limit()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()

	// Read the cursor first, so that the feed has every change that the page misses.
	head, err := a.Mirror.Feed.Head(ctx)
	if err != nil {
		return nil, err
	}
	products, more, err := a.Mirror.Products.List(ctx, r.account, after, limit, maxPageBytes)
	page := productPage{Products: products, Cursor: formatCursor(head)}
	if more {
		page.Next = &products[len(products)-1].ProductID
	}
	return page, err
}
