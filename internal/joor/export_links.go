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

// readMore reads what a page says of the next. A link to another host is a
// promise, but is not followed.
func (c *Client) readMore(reply *http.Response, got *page) {
	got.more = got.envelope.more(c.fields)
	if next := link.ParseHeader(reply.Header)["next"]; next != nil && !got.no {
		got.link, got.promise = next.URI, "its Link header"
	}
	if got.link == "" {
		return
	}
	if next, atJOOR := c.resolve(reply, got.link); atJOOR {
		got.follow = c.withAccount(next)
	} else {
		got.promise += ", by a link to another host"
	}
}

// readJob is for a reply without a list, which may tell of a job that makes the
// export. If it does not, the failure stands.
func (c *Client) readJob(reply *http.Response, at Place, got *page, failure *Error) error {
	_, download := got.envelope.find(c.fields, "download_url", isAnything)
	_, job := got.envelope.find(c.fields, "job_url", isAnything)
	_, status := got.envelope.find(assumed, "status", isAnything)
	if reply.StatusCode == http.StatusAccepted {
		job = cmp.Or(job, reply.Header.Get("Location"))
	}
	switch {
	case at.Way == byDownload:
	case download != "" || (job != "" && at.Way != byJob):
		target, atJOOR := c.resolve(reply, cmp.Or(download, job))
		switch {
		case target == nil || download == "[]":
			failure.Kind, failure.Cause = Unexpected, "the export's link is not one https URL"
			return failure
		case download != "":
			got.download = target.String() // it may be signed, so nothing is added
		case atJOOR:
			got.job = c.withAccount(target)
		default:
			got.job = target.String()
		}
		return nil
	case at.Way == byJob && slices.Contains([]string{"failed", "error", "cancelled", "canceled", "expired"}, strings.ToLower(status)):
		failure.Kind, failure.Cause = Unexpected, "the export's job has failed"
	case at.Way == byJob, at.Rows == 0 && c.fields["download_url"] != assumed["download_url"]:
		failure.Kind, failure.Cause = NotReady, "the export is not ready, or its link is not at "+c.fields["download_url"]
	}
	return failure
}

// resolve makes a reply's link absolute. It is nil if it may not be followed.
func (c *Client) resolve(reply *http.Response, reference string) (target *url.URL, atJOOR bool) {
	home, _ := endpoint(c.account, config.ExportURL) // the reply came from there
	target, err := reply.Request.URL.Parse(reference)
	if err != nil {
		return nil, false
	}
	if target.Host == home.Host { // a server behind a proxy may not know that it is reached by https
		target.Scheme = home.Scheme
	}
	if !mayFollow(home, target) {
		return nil, false
	}
	return target, sameOrigin(home, target)
}

// withAccount adds the parameter that JOOR requires, and leaves the rest as it is spelt.
func (c *Client) withAccount(target *url.URL) string {
	if !target.Query().Has("account") {
		target.RawQuery = strings.TrimPrefix(target.RawQuery+"&account="+url.QueryEscape(c.account.Get(config.AccountID)), "&")
	}
	return target.String()
}
