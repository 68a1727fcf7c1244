package search

import (
	"context"

	"joorsync/internal/catalog"
	"joorsync/internal/catalog/match"
	"joorsync/internal/store"
)

// HasCollection reports whether the filter's accounts have a collection of exactly the name that it gives. If the filter is
// about the past, one that they have had counts too: it may have been empty then, or have lost no product.
func HasCollection(ctx context.Context, db store.Querier, f Filter) (bool, error) {
	now := Filter{Accounts: f.Accounts, Query: match.Query{Collection: f.Query.Collection}}
	for after := new(store.Key); after != nil; {
		page, err := Find(ctx, db, now, *after, 1, maxBytesAtOnce)
		if err != nil || len(page.Products) > 0 {
			return err == nil, err
		}
		after = page.Next
	}
	if f.At.IsZero() && f.State == Live {
		return false, nil
	}

	// Many products share their list of collections, so this is far quicker than looking at each as it was.
	rows, _ := db.Query(ctx, `
		SELECT value::text FROM (SELECT DISTINCT value FROM joor.past_values WHERE part = $1 AND account = ANY ($2)) AS lists`,
		store.PlanAnew, int16(catalog.Collections), f.Accounts)
	defer rows.Close()
	for rows.Next() {
		var p Product
		if err := rows.Scan((*[]byte)(&p.Collections)); err != nil {
			return false, err
		} else if has, err := now.matches(p); has || err != nil {
			return has, err
		}
	}
	return false, store.Wrap(rows.Err(), "read the earlier collections")
}
