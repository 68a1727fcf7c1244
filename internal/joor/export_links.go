package joor

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/peterhellberg/link"

	"joorsync/internal/config"
)

// readPagingInfo records what a reply says about the next page. A link to another host is not
// followed, but still counts as a promise of more rows.
func (c *Client) readPagingInfo(reply *http.Response, page *pageSummary) {
	page.pagingInfo = page.envelope.pagingInfo(c.fields)
	if next := link.ParseHeader(reply.Header)["next"]; next != nil && !page.isLast {
		page.link, page.promise = next.URI, "its Link header"
	}
	if page.link == "" {
		return
	}
	if next, onJOORHost := c.resolve(reply, page.link); onJOORHost {
		page.nextURL = c.withAccount(next)
	} else {
		page.promise += ", by a link to another host"
	}
}

// readJob looks in a reply that has no list for the URL of an export job or of its download, and
// records it in page. If there is none, it returns failure, perhaps with a better cause.
func (c *Client) readJob(reply *http.Response, place Place, page *pageSummary, failure *Error) error {
	_, download := page.envelope.find(c.fields, "download_url", isAnything)
	_, job := page.envelope.find(c.fields, "job_url", isAnything)
	_, status := page.envelope.find(assumed, "status", isAnything)
	if reply.StatusCode == http.StatusAccepted {
		job = cmp.Or(job, reply.Header.Get("Location"))
	}
	switch {
	case place.Paging == byDownload:
	case download != "" || (job != "" && place.Paging != byJob):
		target, onJOORHost := c.resolve(reply, cmp.Or(download, job))
		switch {
		case target == nil || download == "[]":
			failure.Kind, failure.Cause = Unexpected, "the export's link is not one https URL"
			return failure
		case download != "":
			page.downloadURL = target.String() // it may be signed, so nothing is added
		case onJOORHost:
			page.jobURL = c.withAccount(target)
		default:
			page.jobURL = target.String()
		}
		return nil
	case place.Paging == byJob && slices.Contains([]string{"failed", "error", "cancelled", "canceled", "expired"}, strings.ToLower(status)):
		failure.Kind, failure.Cause = Unexpected, "the export's job has failed"
	case place.Paging == byJob, place.Rows == 0 && c.fields["download_url"] != assumed["download_url"]:
		failure.Kind, failure.Cause = NotReady, "the export is not ready, or its link is not at "+c.fields["download_url"]
	}
	return failure
}

// resolve makes a reply's link absolute. It returns nil if the link must not be followed.
func (c *Client) resolve(reply *http.Response, reference string) (target *url.URL, onJOORHost bool) {
	exportURL, _ := endpoint(c.account, config.ExportURL) // cannot fail: it was just used for the request
	target, err := reply.Request.URL.Parse(reference)
	if err != nil {
		return nil, false
	}
	if target.Host == exportURL.Host { // a server behind a proxy may not know that it is reached by https
		target.Scheme = exportURL.Scheme
	}
	if !mayFollow(exportURL, target) {
		return nil, false
	}
	return target, sameOrigin(exportURL, target)
}

// withAccount adds the account parameter that JOOR requires, without re-encoding the query.
func (c *Client) withAccount(target *url.URL) string {
	if !target.Query().Has("account") {
		target.RawQuery = strings.TrimPrefix(target.RawQuery+"&account="+url.QueryEscape(c.account.Get(config.AccountID)), "&")
	}
	return target.String()
}
