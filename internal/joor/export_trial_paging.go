package joor

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"joorsync/internal/reconcile"
)

// FindOtherPaging is for an export that ended after its first page, which may
// only mean that it ignores our way of asking for the second. If another usual
// way gives other products, it returns the lines to set for that way.
func (c *Client) FindOtherPaging(ctx context.Context, end Place) (lines []string, err error) {
	t := &trial{Client: c}
	if err := t.read(ctx, nil, trialRows); err != nil {
		return nil, err
	}
	t.at = end
	err = t.tryOtherWays(ctx)
	return t.linesToSet(c), err
}

// findPaging asks for the second page, and tries other ways if there should be one and is none.
func (t *trial) findPaging(ctx context.Context, listed int) error {
	end, goesOn, err := t.goesOn(ctx, t.at)
	switch refused := isKind(err, Refused); {
	case err != nil && !refused:
		return err
	case goesOn || t.at.FromZero:
		t.found = t.at.inWords()
		return nil
	case t.at.IsDownload():
		t.found = "it is a download"
		return nil
	case end.Unmet != "":
		t.unmet = end.Unmet
	case t.at.Rows < t.at.Total:
		t.unmet = "its reply states a total that is more than its rows"
	case t.at.Rows > 0 && t.at.Rows < listed:
		t.unmet = "GET /products lists more products than it has"
	default:
		t.found = "it has one page"
		if err != nil || reconcile.ListsAll(listed) {
			return err
		}
	}
	return t.tryOtherWays(ctx)
}

// tryOtherWays takes up the first way that gives other products than the first page began with.
func (t *trial) tryOtherWays(ctx context.Context) error {
	mayBeDown := false
	for _, other := range t.otherWays() {
		at := t.at
		at.Way, at.Ended, at.Requests = other.paging, false, 1
		at.Next = text(t.first.envelope[other.fields["cursor"]])
		second := &trial{Client: other, at: at}
		err := second.read(ctx, nil, trialRows)
		failure, _ := errors.AsType[*Error](err)
		switch {
		case err == nil && len(second.rows) > 0 && !t.isFirstPage(second.rows):
			t.Client, t.found, t.unmet = other, at.inWords(), ""
			return nil
		case isKind(err, Refused), isKind(err, Unexpected):
			mayBeDown = mayBeDown || failure.Status >= http.StatusInternalServerError
		case err != nil:
			return err
		}
	}
	if mayBeDown { // a 500 may refuse a parameter, but in an outage the first page fails too
		return (&trial{Client: t.Client}).read(ctx, nil, 1)
	}
	return nil
}

// isFirstPage reports whether rows are the first page again, perhaps shifted by a
// product that has come or changed since.
func (t *trial) isFirstPage(rows []Row) bool {
	return slices.ContainsFunc(rows, func(row Row) bool {
		id := t.fields.identity(row.JSON)
		return slices.ContainsFunc(t.rows[:(len(t.rows)+1)/2], func(first Row) bool { return t.fields.identity(first.JSON) == id })
	})
}

// goesOn reports whether rows that are new follow a place.
func (c *Client) goesOn(ctx context.Context, at Place) (end Place, goesOn bool, err error) {
	for !at.Ended && err == nil {
		at, err = c.ExportPage(ctx, at, Query{}, func(Row) error { return errEnough })
	}
	if errors.Is(err, errEnough) {
		return at, true, nil
	}
	return at, false, err
}

// otherWays lists what is worth a request, the likeliest first.
func (t *trial) otherWays() (ways []*Client) {
	path, cursor := t.first.envelope.find(assumed, "cursor", isCursor)
	if path == "" && t.first.yes { // any text may be it
		paths := t.first.envelope.paths()
		if i := slices.IndexFunc(paths, func(p string) bool { return t.first.envelope[p].Kind() == '"' }); i >= 0 {
			path = paths[i]
		}
	}
	var cursors []*Client
	if path != "" {
		name := path[strings.LastIndex(path, ".")+1:]
		names := []string{"cursor", "after", "page_token", "starting_after", "pageToken", "token", "continuation", "page"}
		for _, param := range []string{name, strings.TrimPrefix(name, "next_")} {
			if !slices.Contains(names, param) {
				names = slices.Insert(names, 1, param)
			}
		}
		for _, param := range names {
			cursors = append(cursors, t.with(ByCursor, "cursor", path, "cursor_param", param))
		}
	}
	for _, param := range []string{"offset", "skip", "start"} {
		ways = append(ways, t.with(ByOffset, "offset", param))
	}
	for _, param := range []string{"page_number", "p"} {
		ways = append(ways, t.with(ByPage, "page", param))
	}
	if isCount(cursor) {
		return append(ways, cursors...)
	}
	return append(cursors, ways...)
}

func (p Place) inWords() string {
	if p.FromZero {
		return "it goes on by " + string(p.Way) + ", from page 0"
	}
	return "it goes on by " + string(p.Way)
}
