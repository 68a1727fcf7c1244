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

// Trial is what TryExport found out about the export.
type Trial struct {
	Rows         []Row  // the first few
	Paging       string // how the export is paged, in words
	UnmetPromise string // if no paging reached a second page: why there should be one

	// Set lists the settings, as KEY=value, that a reconciliation needs before it can read the
	// export. Client already uses them.
	Set    []string
	Client *Client
}

const (
	trialRows     = 20     // how many rows a Trial keeps
	trialPageRows = 50_000 // how many rows of one page a trial reads at most
)

// TryExport reads the start of the export. Where the settings do not fit it, it
// tries what other APIs do. It only reads, and spends about 25 credits at most.
// listed is how many products JOOR is known to have.
func (c *Client) TryExport(ctx context.Context, listed int) (Trial, error) {
	t := &trialRun{Client: c.withSettings(c.paging)}
	err := t.findRows(ctx)
	if err == nil && len(t.rows) > 0 {
		t.findFieldNames()
		if slices.ContainsFunc(t.rows, t.isProduct) {
			err = t.findPaging(ctx, listed)
		}
	}
	return Trial{Rows: t.rows, Paging: t.pagingNote, UnmetPromise: t.unmet, Set: t.linesToSet(c), Client: t.Client}, err
}

// linesToSet returns, as KEY=value, the settings of c that differ from those of other.
func (c *Client) linesToSet(other *Client) (lines []string) {
	if c.paging != other.paging {
		lines = append(lines, string(config.ExportPaging)+"="+string(c.paging))
	}
	if !maps.Equal(c.fields, other.fields) {
		lines = append(lines, string(config.Fields)+"="+c.fields.String())
	}
	return lines
}

// withSettings returns a copy of c with another paging and other JOOR_FIELDS. names alternates
// between our name and JOOR's.
func (c *Client) withSettings(paging Paging, names ...string) *Client {
	other := *c
	other.paging, other.fields = paging, maps.Clone(c.fields)
	for pair := range slices.Chunk(names, 2) {
		other.fields[pair[0]] = pair[1]
	}
	return &other
}

// trialRun is one call of TryExport. Its Client has the settings found so far.
type trialRun struct {
	*Client
	rows              []Row
	firstPage         pageSummary // the first page that had rows
	place             Place       // the place after firstPage
	pagingNote, unmet string
}

var errEnough = errors.New("enough rows")

// FirstRows reads the first few rows for the given products, or for all. It waits for an export job.
func (c *Client) FirstRows(ctx context.Context, productIDs []string) ([]Row, error) {
	t := &trialRun{Client: c}
	for {
		err := t.read(ctx, productIDs, trialRows)
		if isKind(err, NotReady) && sleep(ctx, time.Second) == nil {
			continue
		}
		if err != nil || t.place.Ended || len(t.rows) > 0 {
			return t.rows, err
		}
	}
}

// read makes the next request, and stops reading after limit rows.
func (t *trialRun) read(ctx context.Context, productIDs []string, limit int) (err error) {
	t.rows = nil
	query := Query{ProductIDs: productIDs, HasAll: func() bool { return productIDs != nil && len(t.rows) > 0 }}
	t.place, t.firstPage, err = t.exportPage(ctx, t.place, query, func(row Row) error {
		if len(t.rows) < trialRows {
			row.JSON = bytes.Clone(row.JSON)
			t.rows = append(t.rows, row)
		}
		limit--
		if limit == 0 {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		t.place.Ended = true
		return nil
	}
	return err
}

// findRows makes requests until one gives rows. If a reply has no list at the expected path, it
// looks for the list elsewhere, or for a link to a job or a download.
func (t *trialRun) findRows(ctx context.Context) error {
	pause := time.Second
	for {
		err := t.read(ctx, nil, trialPageRows)
		// A long envelope whose list is at an unexpected path is read as a single row.
		if err == nil && t.firstPage.rows == 1 && !t.isProduct(t.rows[0]) && t.findList(parseEnvelope(t.rows[0].JSON)) {
			t.place = Place{}
			continue
		}
		failure, _ := errors.AsType[*Error](err)
		switch {
		case err == nil && !t.place.Ended && len(t.rows) == 0:
		case failure == nil:
			return err
		case (failure.Kind == Unexpected || failure.Kind == NotReady) && (t.findList(t.firstPage.envelope) || t.findLink()):
		case failure.Kind == NotReady && sleep(ctx, pause) == nil:
			pause *= 2
		case failure.Status == http.StatusBadRequest && t.paging == "" && t.place.Requests == 0: // JOOR may refuse the page parameter
			other := &trialRun{Client: t.withSettings(NoPages)}
			if other.findRows(ctx) != nil {
				return err
			}
			*t = *other
			return nil
		default:
			return err
		}
	}
}

func (t *trialRun) isProduct(row Row) bool {
	_, err := t.fields.Product(row)
	return err == nil
}

// findList looks in a reply for a list with a usual name. If there is one, it
// sets the path of the products to it and reports true.
func (t *trialRun) findList(reply envelope) bool {
	usual := []string{"products", "items", "results", "records", "rows", "styles", dataKey}
	for _, path := range reply.paths() {
		if reply[path].Kind() == '[' && t.fields["products"] == assumed["products"] && path != dataKey && slices.Contains(usual, lastName(path)) {
			t.fields["products"] = path
			return true
		}
	}
	return false
}

// findLink looks for a URL in the reply, sets its path in the fields and reports whether it did.
// The URL counts as the download if its name or host suggests a file, and otherwise as the job.
func (t *trialRun) findLink() bool {
	exportURL, _ := endpoint(t.account, config.ExportURL) // cannot fail: it was just used for a request
	for _, path := range t.firstPage.envelope.paths() {
		value, name := textOf(t.firstPage.envelope[path]), "job_url"
		target, err := exportURL.Parse(value)
		looksLikeURL := strings.HasPrefix(value, "http") || strings.HasPrefix(value, "/")
		if err != nil || !looksLikeURL || strings.HasPrefix(t.place.Next, target.String()) {
			continue
		}
		if t.place.Paging == byJob || !sameOrigin(exportURL, target) || strings.Contains(path, "download") || strings.Contains(path, "file") {
			name = "download_url"
		}
		if t.fields[name] == assumed[name] && path != assumed[name] {
			t.fields[name] = path
			return true
		}
	}
	return false
}

func (t *trialRun) findFieldNames() {
	row := members(t.rows[0].JSON)
	for ours, usual := range map[string][]string{
		"id":         {"product_id", "productId"},
		"version_at": {"versionAt", "updated_at", "updatedAt", "modified_at", "last_modified", "date_updated"},
	} {
		i := slices.IndexFunc(usual, func(name string) bool { return row[name] != nil })
		if i >= 0 && valueAt(t.rows[0].JSON, t.fields[ours]) == nil {
			t.fields[ours] = usual[i]
		}
	}
	if t.firstPage.rows > 0 { // hash the ID under its new name, to recognise a repeat of this page
		t.place.Seen[0] = t.fields.hashID(t.rows[0].JSON)
	}
}
