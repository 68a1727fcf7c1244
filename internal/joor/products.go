package joor

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"joorsync/internal/config"
)

// Listed asks the live API, which is fresher than an export, which of the
// products exist. The result holds just those that do. It costs one credit
// for each MaxIDs products.
func (c *Client) Listed(ctx context.Context, productIDs []string) (map[string]bool, error) {
	listed := map[string]bool{}
	products := list{name: "products", path: dataKey, marker: "id"}
	for ids := range slices.Chunk(productIDs, MaxIDs) {
		what := call{
			purpose: ForExport, needs: config.API, base: config.APIURL, path: "products",
			query: url.Values{"product_ids": {strings.Join(ids, ",")}},
		}
		err := c.stream(ctx, what, func(reply *http.Response) error {
			return products.read(reply.Body, func(row Row) error {
				id := text(at(row.JSON, "id"))
				if id == "" {
					return &Error{Kind: Unexpected, Cause: "a product has no id", Quote: string(row.JSON)}
				}
				if slices.Contains(ids, id) { // JOOR may ignore the filter
					listed[id] = true
				}
				return nil
			})
		})
		if err != nil {
			return nil, err
		}
	}
	return listed, nil
}
