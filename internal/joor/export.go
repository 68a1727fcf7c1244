package joor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"joorsync/internal/config"
)

// MaxIDs is how many product IDs go into one URL.
const MaxIDs = 100

// Query says what is wanted of the export.
type Query struct {
	ProductIDs []string // at most MaxIDs; without them, everything. JOOR may send others too.
	FromOne    bool     // page 0 is known to have no rows of its own

	Enough func() bool // if set, reports that all the products have come
}

// ExportPage makes the request that follows a place, streams its rows, and
// returns the place after it. After page 1 it also tries page 0, unless the
// query has had Enough. An error from each is returned as it is. After any error
// the place stays where it was, and some rows may have been handed out.
func (c *Client) ExportPage(ctx context.Context, at Place, q Query, each func(Row) error) (Place, error) {
	next, _, err := c.exportPage(ctx, at, q, each)
	return next, err
}

func (c *Client) exportPage(ctx context.Context, at Place, q Query, each func(Row) error) (Place, page, error) {
	number := at.Requests + 1
	what, err := c.exportCall(at, number, q)
	if err != nil {
		return at, page{}, err
	}
	got, err := c.readPage(ctx, what, at, number, each)
	next := at.after(got, c.paging)

	triesZero := number == 1 && cmp.Or(c.paging, ByPage) == ByPage && !q.FromOne && got.job+got.download == ""
	if triesZero && (err == nil || got.gone) && (q.Enough == nil || !q.Enough()) {
		zero, err := c.readPageZero(ctx, next, q, each)
		if err != nil {
			return at, got, err
		}
		if zero.rows > 0 && !zero.repeat {
			next.FromZero, next.Pages, next.Rows = true, next.Pages+1, next.Rows+zero.rows
		}
	}
	// A 404 at the start is more likely a wrong URL than an empty catalog.
	if err != nil && (!got.gone || (next.Rows == 0 && q.ProductIDs == nil)) {
		return at, got, c.report(ctx, what.String(), err)
	}
	return next, got, nil
}

// readPageZero finds out whether pages count from 0. Most APIs refuse the
// question, some with a 500, so only an outage is an error: page 1 fails then too.
func (c *Client) readPageZero(ctx context.Context, at Place, q Query, each func(Row) error) (page, error) {
	what, _ := c.exportCall(Place{}, 0, q) // it made page 1's call
	zero, err := c.readPage(ctx, what, at, 0, each)
	failure, fromJOOR := errors.AsType[*Error](err)
	switch {
	case !fromJOOR || (failure.Kind != Refused && failure.Kind != Unexpected) || failure.Call != "":
		return zero, c.report(ctx, what.String(), err)
	case failure.Status >= http.StatusInternalServerError:
		what, _ = c.exportCall(Place{}, 1, q)
		if one, err := c.readPage(ctx, what, at, 1, each); err != nil && !one.gone {
			return page{}, c.report(ctx, what.String(), err)
		}
	}
	return page{}, nil
}

func (c *Client) exportCall(at Place, number int, q Query) (call, error) {
	what := call{
		purpose: ForExport, needs: config.Export, base: config.ExportURL,
		query: url.Values{}, note: ", " + Place{Way: at.Way, Requests: number - 1}.NextInWords(),
	}
	if len(q.ProductIDs) > MaxIDs {
		return what, fmt.Errorf("%s: %d product IDs are over the limit of %d", what, len(q.ProductIDs), MaxIDs)
	}
	if q.ProductIDs != nil {
		what.query.Set(c.fields["product_ids"], strings.Join(q.ProductIDs, ","))
	}
	var err error
	switch cmp.Or(at.Way, c.paging, ByPage) {
	case ByPage:
		what.query.Set(c.fields["page"], strconv.Itoa(number))
	case ByOffset:
		what.query.Set(c.fields["offset"], strconv.Itoa(at.Rows))
	case ByCursor:
		if at.Next != "" {
			what.query.Set(c.fields["cursor_param"], at.Next)
		}
	case byLink, byJob, byDownload:
		if what.link, err = url.Parse(at.Next); err != nil {
			err = fmt.Errorf("%s: the stored link is no URL", what)
		}
	case NoPages:
	}
	return what, err
}

var errRepeat = errors.New("the page repeats an earlier one")

// readPage makes one request. Its error is not reported yet, and comes with a
// page that is gone if it may only mean that the export has ended.
func (c *Client) readPage(ctx context.Context, what call, at Place, number int, each func(Row) error) (got page, err error) {
	err = c.try(ctx, what, func(reply *http.Response) (err error) {
		switch reply.StatusCode {
		case http.StatusNoContent:
			got.gone = true
			return nil
		case http.StatusAccepted:
			body, _ := readBody(reply)
			got.envelope = envelope{}
			got.envelope.add("", body)
			return c.readJob(reply, at, &got, &Error{Kind: NotReady, Cause: "the export is not ready", Quote: string(body)})
		case http.StatusOK:
		default: // a 206, say, promises less than the page
			body, _ := readBody(reply)
			return &Error{Kind: Unexpected, Cause: "not a whole page", Quote: string(body)}
		}

		got.envelope, err = c.fields.productList().read(reply.Body, func(row Row) error {
			id := c.fields.identity(row.JSON)
			if got.rows == 0 {
				if got.first = id; at.Pages > 0 && (id == at.Seen[0] || id == at.Seen[1]) {
					return errRepeat
				}
			}
			got.rows, got.all, row.Page = got.rows+1, got.all+id, number
			return each(row)
		})
		if failure, ok := errors.AsType[*Error](err); ok && failure.Kind == Unexpected && got.rows == 0 && len(got.envelope) > 0 {
			return c.readJob(reply, at, &got, failure)
		}
		c.readMore(reply, &got)
		return err
	})

	failure, _ := errors.AsType[*Error](err)
	switch {
	case errors.Is(err, errRepeat), err == nil && got.rows > 0 && at.Pages > 0 && got.all == at.Seen[2]:
		return page{repeat: true}, nil
	case failure != nil && failure.Call == "" && at.Way != byJob && at.Way != byDownload:
		got.gone = c.isPastTheEnd(failure, got, at)
	}
	return got, err
}

func (c *Client) isPastTheEnd(failure *Error, got page, at Place) bool {
	isNull := func(path string) bool { return got.envelope[path].Kind() == 'n' }
	switch failure.Status {
	case http.StatusNotFound:
		return true
	case http.StatusOK:
		return failure.Kind == Unexpected && slices.ContainsFunc(c.fields.productList().places(), isNull)
	case http.StatusBadRequest, http.StatusRequestedRangeNotSatisfiable, http.StatusUnprocessableEntity:
		return at.Total > 0 && at.Rows >= at.Total
	}
	return false
}
