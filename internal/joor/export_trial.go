package joor

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"joorsync/internal/config"
)

// Trial is what a few requests have shown of the export.
type Trial struct {
	Rows   []Row  // the first few
	Paging string // how the export goes on after its first page, in words
	Unmet  string // why there seem to be rows that no way reaches

	// Set has the lines to set before a reconciliation can read the export, if
	// there are any. Client has them already.
	Set    []string
	Client *Client
}

const (
	trialRows     = 20     // that a Trial keeps
	trialPageRows = 50_000 // after which it does not wait for the end of a page

	trialListLimit = 3600 // a little under where GET /products is said to stop
)

// TryExport reads the start of the export. Where the settings do not fit it, it
// tries what other APIs do. It only reads, and spends about 25 credits at most.
// listed is how many products JOOR is known to have.
func (c *Client) TryExport(ctx context.Context, listed int) (Trial, error) {
	t := &trial{Client: c.with(c.paging)}
	err := t.findRows(ctx)
	if err == nil && len(t.rows) > 0 {
		if t.findNames(); slices.ContainsFunc(t.rows, t.isProduct) {
			err = t.findPaging(ctx, listed)
		}
	}
	result := Trial{Rows: t.rows, Paging: t.found, Unmet: t.unmet, Client: t.Client}
	if t.paging != c.paging {
		result.Set = append(result.Set, string(config.ExportPaging)+"="+string(t.paging))
	}
	if !maps.Equal(t.fields, c.fields) {
		result.Set = append(result.Set, string(config.Fields)+"="+t.fields.String())
	}
	return result, err
}

// with returns a client for another way of paging, and for pairs of our name and JOOR's.
func (c *Client) with(paging Way, names ...string) *Client {
	other := *c
	other.paging, other.fields = paging, maps.Clone(c.fields)
	for pair := range slices.Chunk(names, 2) {
		other.fields[pair[0]] = pair[1]
	}
	return &other
}

// trial is one call of TryExport. Its Client has the settings found so far.
type trial struct {
	*Client
	rows         []Row
	first        page  // the first with rows
	at           Place // after it
	found, unmet string
}

var errEnough = errors.New("enough rows")

// FirstRows reads the first few rows that a query gives, and waits for a job.
func (c *Client) FirstRows(ctx context.Context, productIDs []string) ([]Row, error) {
	t := &trial{Client: c}
	for {
		if err := t.read(ctx, productIDs, trialRows); isKind(err, NotReady) && sleep(ctx, time.Second) == nil {
			continue
		} else if err != nil || t.at.Ended || len(t.rows) > 0 {
			return t.rows, err
		}
	}
}

// read makes the next request, and gives up on it after so many rows.
func (t *trial) read(ctx context.Context, productIDs []string, limit int) (err error) {
	t.rows = nil
	query := Query{ProductIDs: productIDs, Enough: func() bool { return productIDs != nil && len(t.rows) > 0 }}
	t.at, t.first, err = t.exportPage(ctx, t.at, query, func(row Row) error {
		if len(t.rows) < trialRows {
			row.JSON = bytes.Clone(row.JSON)
			t.rows = append(t.rows, row)
		}
		if limit--; limit == 0 {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		t.at.Ended = true
		return nil
	}
	return err
}

// findRows goes on until rows come, and looks for the list or a link where a reply has none.
func (t *trial) findRows(ctx context.Context) error {
	for pause := time.Second; ; {
		err := t.read(ctx, nil, trialPageRows)
		if err == nil && t.first.rows == 1 && !t.isProduct(t.rows[0]) { // a long envelope with its list elsewhere looks like one row
			beside := t.first.envelope
			t.first.envelope = envelope{}
			if t.first.envelope.add("", t.rows[0].JSON); t.findList() {
				t.at = Place{}
				continue
			}
			t.first.envelope = beside
		}
		failure, _ := errors.AsType[*Error](err)
		switch {
		case err == nil && !t.at.Ended && len(t.rows) == 0:
		case failure == nil:
			return err
		case (failure.Kind == Unexpected || failure.Kind == NotReady) && (t.findList() || t.findLink()):
		case failure.Kind == NotReady && sleep(ctx, pause) == nil:
			pause *= 2
		case failure.Status == http.StatusBadRequest && t.paging == "" && t.at.Requests == 0: // it may refuse the page parameter
			if other := (&trial{Client: t.with(NoPages)}); other.findRows(ctx) == nil {
				*t = *other
				return nil
			}
			return err
		default:
			return err
		}
	}
}

func (t *trial) isProduct(row Row) bool {
	_, fault := t.fields.Product(row)
	return fault == nil
}

func (t *trial) findList() bool {
	for _, path := range t.first.envelope.paths() {
		name := path[strings.LastIndex(path, ".")+1:]
		if t.first.envelope[path].Kind() == '[' && t.fields["products"] == assumed["products"] && path != dataKey &&
			slices.Contains([]string{"products", "items", "results", "records", "rows", "styles", dataKey}, name) {
			t.fields["products"] = path
			return true
		}
	}
	return false
}

// findLink takes a link for the download if its name or host suggests a file, and otherwise for the job.
func (t *trial) findLink() bool {
	home, _ := endpoint(t.account, config.ExportURL) // a reply came from there
	for _, path := range t.first.envelope.paths() {
		value, name := text(t.first.envelope[path]), "job_url"
		target, err := home.Parse(value)
		if err != nil || !strings.HasPrefix(value, "http") && !strings.HasPrefix(value, "/") || strings.HasPrefix(t.at.Next, target.String()) {
			continue
		}
		if t.at.Way == byJob || !sameOrigin(home, target) || strings.Contains(path, "download") || strings.Contains(path, "file") {
			name = "download_url"
		}
		if t.fields[name] == assumed[name] && path != assumed[name] {
			t.fields[name] = path
			return true
		}
	}
	return false
}

func (t *trial) findNames() {
	row := members(t.rows[0].JSON)
	for ours, usual := range map[string][]string{
		"id":         {"product_id", "productId"},
		"version_at": {"versionAt", "updated_at", "updatedAt", "modified_at", "last_modified", "date_updated"},
	} {
		i := slices.IndexFunc(usual, func(name string) bool { return row[name] != nil })
		if i >= 0 && at(t.rows[0].JSON, t.fields[ours]) == nil {
			t.fields[ours] = usual[i]
		}
	}
	if t.first.rows > 0 { // the second page is known by the new name
		t.at.Seen[0] = t.fields.identity(t.rows[0].JSON)
	}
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
	case t.at.Way == byDownload:
		t.found = "it is a download"
		return nil
	case end.Unmet != "":
		t.unmet = end.Unmet
	case t.at.Rows < t.at.Total:
		t.unmet = "its reply states a total that is more than its rows"
	case t.at.Rows > 0 && t.at.Rows < listed:
		t.unmet = "GET /products lists more products than it has"
	case listed >= trialListLimit && err == nil: // GET /products may have been cut off, so only trying can tell
		t.found = "it has one page"
	default:
		t.found = "it has one page"
		return err
	}

	for _, other := range t.otherWays() {
		at := t.at
		at.Way, at.Ended, at.Requests = other.paging, false, 1
		at.Next = text(t.first.envelope[other.fields["cursor"]])
		if _, goesOn, err := other.goesOn(ctx, at); goesOn {
			t.Client, t.found, t.unmet = other, at.inWords(), ""
			return nil
		} else if err != nil && !isKind(err, Refused) && !isKind(err, Unexpected) {
			return err
		}
	}
	return nil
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

func isKind(err error, kind Kind) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Kind == kind
}
