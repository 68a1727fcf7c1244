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

// Query selects what to read from the export.
type Query struct {
	ProductIDs []string // at most MaxIDs; nil means all. JOOR may send others too.
	FromOne    bool     // do not try page 0: pages are known to count from 1

	HasAll func() bool // optional: reports whether all the wanted products have arrived
}

// ExportPage requests the page after place, passes each row to each, and returns the new place.
// After page 1 it also tries page 0, unless q.FromOne or q.HasAll rules that out.
//
// An error from each is returned unchanged. After any error the place is unchanged, though each
// may already have had some rows.
func (c *Client) ExportPage(ctx context.Context, place Place, q Query, each func(Row) error) (Place, error) {
	next, _, err := c.exportPage(ctx, place, q, each)
	return next, err
}

func (c *Client) exportPage(ctx context.Context, place Place, q Query, each func(Row) error) (Place, pageSummary, error) {
	number := place.Requests + 1
	call, err := c.exportCall(place, number, q)
	if err != nil {
		return place, pageSummary{}, err
	}
	page, err := c.readPage(ctx, call, place, number, each)
	next := place.advance(page, c.paging)

	triesZero := number == 1 && cmp.Or(c.paging, ByPage) == ByPage && !q.FromOne && page.jobURL == "" && page.downloadURL == ""
	if triesZero && (err == nil || page.pastEnd) && (q.HasAll == nil || !q.HasAll()) {
		zero, err := c.readPageZero(ctx, next, q, each)
		if err != nil {
			return place, page, err
		}
		if zero.rows > 0 && !zero.repeat {
			next.FromZero, next.Pages, next.Rows = true, next.Pages+1, next.Rows+zero.rows
		}
	}
	// A 404 at the start is more likely a wrong URL than an empty catalog.
	if err != nil && (!page.pastEnd || (next.Rows == 0 && q.ProductIDs == nil)) {
		return place, page, c.report(ctx, call.String(), err)
	}
	return next, page, nil
}

// readPageZero finds out whether pages count from 0. Most APIs refuse page 0, some with a 500, so
// a refusal is not an error. To tell a 5xx from an outage, it requests page 1 again.
func (c *Client) readPageZero(ctx context.Context, place Place, q Query, each func(Row) error) (pageSummary, error) {
	call, _ := c.exportCall(Place{}, 0, q) // cannot fail: the same query worked for page 1
	zero, err := c.readPage(ctx, call, place, 0, each)
	failure, fromJOOR := errors.AsType[*Error](err)
	switch {
	case !fromJOOR || (failure.Kind != Refused && failure.Kind != Unexpected) || failure.Call != "":
		return zero, c.report(ctx, call.String(), err)
	case failure.Status >= http.StatusInternalServerError:
		call, _ = c.exportCall(Place{}, 1, q)
		if one, err := c.readPage(ctx, call, place, 1, each); err != nil && !one.pastEnd {
			return pageSummary{}, c.report(ctx, call.String(), err)
		}
	}
	return pageSummary{}, nil
}

func (c *Client) exportCall(place Place, number int, q Query) (apiCall, error) {
	call := apiCall{
		purpose: ForExport, feature: config.Export, urlKey: config.ExportURL,
		query: url.Values{}, detail: ", " + Place{Paging: place.Paging, Requests: number - 1}.DescribeNext(),
	}
	if len(q.ProductIDs) > MaxIDs {
		return call, fmt.Errorf("%s: %d product IDs are over the limit of %d", call, len(q.ProductIDs), MaxIDs)
	}
	if q.ProductIDs != nil {
		call.query.Set(c.fields["product_ids"], strings.Join(q.ProductIDs, ","))
	}
	var err error
	switch cmp.Or(place.Paging, c.paging, ByPage) {
	case ByPage:
		call.query.Set(c.fields["page"], strconv.Itoa(number))
	case ByOffset:
		call.query.Set(c.fields["offset"], strconv.Itoa(place.Rows))
	case ByCursor:
		if place.Next != "" {
			call.query.Set(c.fields["cursor_param"], place.Next)
		}
	case byLink, byJob, byDownload:
		call.link, err = url.Parse(place.Next)
		if err != nil {
			err = fmt.Errorf("%s: the stored link is no URL", call)
		}
	}
	return call, err
}

var errRepeat = errors.New("the page repeats an earlier one")

// readPage makes one request. The caller must report its error. page.pastEnd is set if the error
// may only mean that the export has ended.
func (c *Client) readPage(ctx context.Context, call apiCall, place Place, number int, each func(Row) error) (page pageSummary, err error) {
	err = c.streamUnreported(ctx, call, func(reply *http.Response) (err error) {
		switch reply.StatusCode {
		case http.StatusNoContent:
			page.pastEnd = true
			return nil
		case http.StatusAccepted:
			body, _ := readBody(reply)
			page.envelope = parseEnvelope(body)
			return c.readJob(reply, place, &page, &Error{Kind: NotReady, Cause: "the export is not ready", Quote: string(body)})
		case http.StatusOK:
		default: // such as 206, which is only part of the page
			body, _ := readBody(reply)
			return &Error{Kind: Unexpected, Cause: "not a whole page", Quote: string(body)}
		}

		page.envelope, err = c.fields.productList().read(reply.Body, func(row Row) error {
			id := c.fields.hashID(row.JSON)
			if page.rows == 0 {
				page.firstIDHash = id
				if place.Pages > 0 && (id == place.Seen[0] || id == place.Seen[1]) {
					return errRepeat
				}
			}
			page.rows++
			page.allIDsHash += id
			row.Page = number
			return each(row)
		})
		if failure, ok := errors.AsType[*Error](err); ok && failure.Kind == Unexpected && page.rows == 0 && len(page.envelope) > 0 {
			return c.readJob(reply, place, &page, failure)
		}
		c.readPagingInfo(reply, &page)
		return err
	})

	failure, _ := errors.AsType[*Error](err)
	switch {
	case errors.Is(err, errRepeat), err == nil && page.rows > 0 && place.Pages > 0 && page.allIDsHash == place.Seen[2]:
		return pageSummary{repeat: true}, nil
	case failure != nil && failure.Call == "" && place.Paging != byJob && place.Paging != byDownload:
		page.pastEnd = c.isPastEnd(failure, page, place)
	}
	return page, err
}

func (c *Client) isPastEnd(failure *Error, page pageSummary, place Place) bool {
	isNull := func(path string) bool { return page.envelope[path].Kind() == 'n' }
	switch failure.Status {
	case http.StatusNotFound:
		return true
	case http.StatusOK:
		return failure.Kind == Unexpected && slices.ContainsFunc(c.fields.productList().paths(), isNull)
	case http.StatusBadRequest, http.StatusRequestedRangeNotSatisfiable, http.StatusUnprocessableEntity:
		return place.Total > 0 && place.Rows >= place.Total
	}
	return false
}
