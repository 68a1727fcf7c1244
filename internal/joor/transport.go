package joor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"
)

const (
	// silenceTimeout is how long JOOR may stay silent, before or within a reply. A
	// reply that keeps coming may take as long as the caller allows.
	silenceTimeout = 2 * time.Minute

	maxRedirects = 5
	maxReply     = 1 << 20 // bytes of a reply that is not streamed
)

var errSilent = fmt.Errorf("nothing came for %s", silenceTimeout)

var httpClient = &http.Client{CheckRedirect: checkRedirect}

// checkRedirect follows redirects of a GET, since an export may be kept in a file store. It sends
// the token only to the original host and port. By default, net/http would also send it to other
// ports and to subdomains.
func checkRedirect(next *http.Request, via []*http.Request) error {
	first := via[0]
	if first.Method != http.MethodGet || len(via) > maxRedirects || !mayFollow(first.URL, next.URL) {
		return http.ErrUseLastResponse
	}
	next.Header.Del("Referer")
	if !sameOrigin(first.URL, next.URL) {
		next.Header.Del("Authorization")
	}
	return nil
}

// send makes one request. The caller closes the reply's body.
func send(req *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(req.Context())
	watchdog := time.AfterFunc(silenceTimeout, func() { cancel(errSilent) })
	req.Header.Set("Accept", "application/json, */*;q=0.5")
	req.Header.Set("User-Agent", "joorsync")
	reply, err := httpClient.Do(req.WithContext(ctx))
	watchdog.Stop()
	if err != nil {
		cancel(nil)
		if withURL, ok := errors.AsType[*url.Error](err); ok {
			err = withURL.Err
		}
		return nil, &Error{Kind: Unreachable, Cause: err.Error()}
	}
	reply.Body = &watchedBody{ReadCloser: reply.Body, watchdog: watchdog, cancel: cancel}
	return reply, nil
}

// watchedBody fails a Read that stalls. Time between reads does not count.
type watchedBody struct {
	io.ReadCloser
	watchdog *time.Timer
	cancel   context.CancelCauseFunc
}

func (b *watchedBody) Read(p []byte) (int, error) {
	b.watchdog.Reset(silenceTimeout)
	defer b.watchdog.Stop()
	return b.ReadCloser.Read(p)
}

func (b *watchedBody) Close() error {
	defer b.cancel(nil)
	return b.ReadCloser.Close()
}

// readReply reads a small reply whole. A status outside 2xx is an error, and
// so are error entries inside a 2xx.
func readReply(reply *http.Response) ([]byte, error) {
	body, err := readBody(reply)
	failure := refusedError(reply.StatusCode, body)
	switch {
	case reply.StatusCode/100 == 3:
		failure.Cause = "a redirect that joorsync does not follow (set the URL to its target)"
		return nil, failure
	case reply.StatusCode/100 != 2 || failure.Entries != nil:
		return nil, failure
	case err != nil:
		return nil, cutShort(err)
	case len(body) > maxReply:
		return nil, &Error{Kind: Unexpected, Cause: "the reply is over the limit of 1 MiB", Quote: string(body)}
	}
	return body, nil
}

func readBody(reply *http.Response) ([]byte, error) {
	return io.ReadAll(io.LimitReader(decodeText(reply.Body), maxReply+1))
}

func cutShort(cause error) *Error {
	return &Error{Kind: CutShort, Cause: "cut short: " + cause.Error()}
}
