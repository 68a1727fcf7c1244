package joor

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"joorsync/internal/reconcile"
)

// FindOtherPaging checks an export that ended after its first page, in case it only ignored our
// paging parameter. If another common kind of paging gives other products, it returns the settings
// for that, as KEY=value.
func (c *Client) FindOtherPaging(ctx context.Context, end Place) (lines []string, err error) {
	t := &trialRun{Client: c}
	if err := t.read(ctx, nil, trialRows); err != nil {
		return nil, err
	}
	t.place = end
	err = t.tryOtherPaging(ctx)
	return t.linesToSet(c), err
}

// findPaging requests the second page. If none comes but there may be one, it tries other paging.
func (t *trialRun) findPaging(ctx context.Context, listed int) error {
	end, more, err := t.hasMoreRows(ctx, t.place)
	switch {
	case err != nil && !isKind(err, Refused):
		return err
	case more || t.place.FromZero:
		t.pagingNote = t.place.describePaging()
		return nil
	case t.place.IsDownload():
		t.pagingNote = "it is a download"
		return nil
	case end.UnmetPromise != "":
		t.unmet = end.UnmetPromise
	case t.place.Rows < t.place.Total:
		t.unmet = "its reply states a total that is more than its rows"
	case t.place.Rows > 0 && t.place.Rows < listed:
		t.unmet = "GET /products lists more products than it has"
	default:
		t.pagingNote = "it has one page"
		if err != nil || reconcile.ListsAll(listed) {
			return err
		}
	}
	return t.tryOtherPaging(ctx)
}

// tryOtherPaging switches to the first paging whose second page is not the first page again.
func (t *trialRun) tryOtherPaging(ctx context.Context) error {
	mayBeDown := false
	for _, other := range t.pagingCandidates() {
		place := t.place
		place.Paging, place.Ended, place.Requests = other.paging, false, 1
		place.Next = textOf(t.firstPage.envelope[other.fields["cursor"]])
		second := &trialRun{Client: other, place: place}
		err := second.read(ctx, nil, trialRows)
		failure, _ := errors.AsType[*Error](err)
		switch {
		case err == nil && len(second.rows) > 0 && !t.isFirstPage(second.rows):
			t.Client, t.pagingNote, t.unmet = other, place.describePaging(), ""
			return nil
		case isKind(err, Refused), isKind(err, Unexpected):
			mayBeDown = mayBeDown || failure.Status >= http.StatusInternalServerError
		case err != nil:
			return err
		}
	}
	if mayBeDown { // a 5xx may only refuse a parameter; in an outage the first page fails too
		return (&trialRun{Client: t.Client}).read(ctx, nil, 1)
	}
	return nil
}

// isFirstPage reports whether rows are the first page again, perhaps shifted by a
// product that has come or changed since.
func (t *trialRun) isFirstPage(rows []Row) bool {
	return slices.ContainsFunc(rows, func(row Row) bool {
		id := t.fields.hashID(row.JSON)
		return slices.ContainsFunc(t.rows[:(len(t.rows)+1)/2], func(first Row) bool { return t.fields.hashID(first.JSON) == id })
	})
}

// hasMoreRows reports whether any new row comes after place.
func (c *Client) hasMoreRows(ctx context.Context, place Place) (end Place, more bool, err error) {
	for !place.Ended && err == nil {
		place, err = c.ExportPage(ctx, place, Query{}, func(Row) error { return errEnough })
	}
	if errors.Is(err, errEnough) {
		return place, true, nil
	}
	return place, false, err
}

// pagingCandidates returns a client for each paging to try, the most likely first.
func (t *trialRun) pagingCandidates() []*Client {
	path, cursor := t.firstPage.envelope.find(assumed, "cursor", isCursor)
	if path == "" && t.firstPage.hasMore { // no usual name matched, so take the first string as the cursor
		paths := t.firstPage.envelope.paths()
		if i := slices.IndexFunc(paths, func(p string) bool { return t.firstPage.envelope[p].Kind() == '"' }); i >= 0 {
			path = paths[i]
		}
	}
	var cursors, numbered []*Client
	if path != "" {
		name := lastName(path)
		names := []string{"cursor", "after", "page_token", "starting_after", "pageToken", "token", "continuation", "page"}
		for _, param := range []string{name, strings.TrimPrefix(name, "next_")} {
			if !slices.Contains(names, param) {
				names = slices.Insert(names, 1, param)
			}
		}
		for _, param := range names {
			cursors = append(cursors, t.withSettings(ByCursor, "cursor", path, "cursor_param", param))
		}
	}
	for _, param := range []string{"offset", "skip", "start"} {
		numbered = append(numbered, t.withSettings(ByOffset, "offset", param))
	}
	for _, param := range []string{"page_number", "p"} {
		numbered = append(numbered, t.withSettings(ByPage, "page", param))
	}
	if isCount(cursor) {
		return append(numbered, cursors...)
	}
	return append(cursors, numbered...)
}

func (p Place) describePaging() string {
	if p.FromZero {
		return "it goes on by " + string(p.Paging) + ", from page 0"
	}
	return "it goes on by " + string(p.Paging)
}
