package joor

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"joorsync/internal/config"
)

// ListProducts returns product IDs from the live API, which is fresher than the export. It asks
// for the given IDs (at most MaxIDs), or for all if productIDs is nil. JOOR may ignore the filter,
// and is reported to stop at about 4,000.
func (c *Client) ListProducts(ctx context.Context, productIDs []string) (listed []string, err error) {
	call := apiCall{purpose: ForExport, feature: config.API, urlKey: config.APIURL, path: "products"}
	if productIDs != nil {
		call.query = url.Values{"product_ids": {strings.Join(productIDs, ",")}}
	}
	products := listSpec{name: "products", path: dataKey, rowMembers: []string{"id"}}
	err = c.stream(ctx, call, func(reply *http.Response) error {
		_, err := products.read(reply.Body, func(row Row) error {
			id := textOf(valueAt(row.JSON, "id"))
			if id == "" || strings.ContainsRune(id, 0) {
				return &Error{Kind: Unexpected, Cause: "a product has no id", Quote: string(row.JSON)}
			}
			listed = append(listed, id)
			return nil
		})
		return err
	})
	if err != nil {
		return nil, err
	}
	return listed, nil
}
