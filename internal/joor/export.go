package joor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/zeebo/xxh3"

	"joorsync/internal/config"
)

// MaxIDs is how many product IDs go into one URL.
const MaxIDs = 100

// Ending says how an export ended. Only a complete one proves that a product
// is absent.
type Ending string

// The endings of an export that did not fail.
const (
	EndComplete      Ending = "complete"
	EndEmpty         Ending = "empty"
	EndMaybeCutShort Ending = "maybe cut short" // it ended, but may not hold every product
)

// ExportCursor is a place between two pages of an export. The zero value is
// the start. It is small, and survives JSON.
type ExportCursor struct {
	Pages int    `json:"pages"`
	Rows  int    `json:"rows"`
	End   Ending `json:"end,omitempty"` // empty while there is more

	Capped bool `json:"capped,omitempty"` // the last page is as long as JOOR lets a list without pages be

	// Hashes of the last page's first ID and of all its IDs, to know it if it
	// comes again. Its bytes would not do: products change between requests.
	First uint64 `json:"first,string"`
	All   uint64 `json:"all,string"`
}

// ExportPage streams the page that follows at, and returns the cursor after
// it. With productIDs, at most MaxIDs, it asks for those products alone; JOOR
// may send others too. An error from each is returned as it is. After any
// error the cursor stays where it was, and some rows may have been handed out.
func (c *Client) ExportPage(ctx context.Context, at ExportCursor, productIDs []string, each func(Row) error) (ExportCursor, error) {
	page := strconv.Itoa(at.Pages + 1)
	what := call{
		purpose: ForExport, needs: config.Export, base: config.ExportURL,
		query: url.Values{c.fields["page"]: {page}}, note: ", page " + page,
	}
	if len(productIDs) > MaxIDs {
		return at, fmt.Errorf("%s: %d product IDs are over the limit of %d", what, len(productIDs), MaxIDs)
	}
	if len(productIDs) > 0 {
		what.query.Set(c.fields["product_ids"], strings.Join(productIDs, ","))
	}

	next := ExportCursor{Pages: at.Pages + 1, Rows: at.Rows}
	errRepeat := errors.New("the page repeats the last")
	err := c.stream(ctx, what, func(reply *http.Response) error {
		if reply.StatusCode != http.StatusOK && reply.StatusCode != http.StatusNoContent {
			// A 202 or 206 promises less than the page, so it cannot end the export.
			body, _ := readBody(reply)
			return &Error{Kind: Unexpected, Cause: "not a whole page", Quote: string(body)}
		}
		return c.fields.productList().read(reply.Body, func(row Row) error {
			id := xxh3.Hash(identity(row.JSON))
			if next.Rows == at.Rows {
				if next.First = id; at.Pages > 0 && id == at.First {
					return errRepeat
				}
			}
			next.Rows++
			next.All += id
			return each(row)
		})
	})
	switch {
	case errors.Is(err, errRepeat) || (err == nil && at.Pages > 0 && next.All == at.All):
		// The export has no pages. A change between two requests can make it seem to have a few.
		if at.End = EndComplete; at.Capped {
			at.End = EndMaybeCutShort
		}
	case err != nil:
		return at, err
	case next.Rows > at.Rows:
		next.Capped = next.Rows-at.Rows >= unpagedLimit
		return next, nil
	case at.Rows == 0:
		at.End = EndEmpty
	default:
		at.End = EndComplete
	}
	return at, nil
}

// identity returns a row's id as it is written, reading no further than it
// must, or the whole row if it has none.
func identity(row []byte) []byte {
	dec := jsontext.NewDecoder(bytes.NewBuffer(row), lenient)
	if open, err := dec.ReadToken(); err != nil || open.Kind() != '{' {
		return row
	}
	for dec.PeekKind() == '"' {
		name, err := dec.ReadToken()
		isID := err == nil && name.String() == "id"
		value, err := dec.ReadValue()
		if err != nil {
			break
		}
		if isID {
			return value
		}
	}
	return row
}
