package admin

import (
	"cmp"
	"context"
	"errors"
	"time"

	"joorsync/internal/browse"
	"joorsync/internal/catalog"
	"joorsync/internal/store"
	"joorsync/internal/store/feed"
	"joorsync/internal/store/history"
	"joorsync/internal/store/search"
)

type historyPage struct {
	History  []browse.Change `json:"history"`
	Next     *string         `json:"next"`
	BeginsAt time.Time       `json:"begins_at"`
}

func (a *api) history(ctx context.Context, r request) (any, error) {
	filter, filterErr := r.historyFilter()
	limit, limitErr := r.limit()
	if err := cmp.Or(filterErr, limitErr); err != nil {
		return nil, err
	}
	var after feed.Cursor
	if r.query.Has("after") {
		if after, _ = parseCursor(r.query.Get("after")); after.ChangedAt.IsZero() {
			return nil, errBadNext
		}
	}
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()

	var reply historyPage
	err := browse.Read(ctx, a.Mirror, func(c browse.Catalog) error {
		list, err := c.Changes(ctx, filter)
		if err != nil {
			return err
		}
		changes, next, err := list.Page(ctx, after, limit, maxPageBytes)
		if reply = (historyPage{History: changes, BeginsAt: list.Begins}); next != nil {
			reply.Next = new(formatCursor(*next))
		}
		return err
	})
	if err == nil && len(reply.History) == 0 { // a misspelt ID must not look like a product that never changed
		_, err = browse.Product(ctx, a.Mirror, store.Key{Account: r.account, ID: r.productID}, search.LiveOrDeleted, time.Time{})
	}
	if errors.Is(err, store.ErrNotFound) {
		return nil, productNotFound("account %s has never had a product %.255q", r)
	}
	return reply, err
}

func (r request) historyFilter() (history.Filter, error) {
	since, sinceErr := r.time("since")
	until, untilErr := r.time("until")
	parts, err := catalog.ParseSubjects(r.query["part"])
	if err != nil {
		err = badRequest("part: %v", err)
	}
	filter := history.Filter{Accounts: []string{r.account}, ProductIDs: []string{r.productID}, Parts: parts, Since: since.Start, Until: until.End}
	return filter, cmp.Or(checkProductID("id", r.productID), sinceErr, untilErr, err)
}
