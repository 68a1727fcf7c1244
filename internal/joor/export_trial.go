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
	return Trial{Rows: t.rows, Paging: t.found, Unmet: t.unmet, Set: t.linesToSet(c), Client: t.Client}, err
}

// linesToSet gives the settings in which c differs from another client.
func (c *Client) linesToSet(other *Client) (lines []string) {
	if c.paging != other.paging {
		lines = append(lines, string(config.ExportPaging)+"="+string(c.paging))
	}
	if !maps.Equal(c.fields, other.fields) {
		lines = append(lines, string(config.Fields)+"="+c.fields.String())
	}
	return lines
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

func isKind(err error, kind Kind) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Kind == kind
}
