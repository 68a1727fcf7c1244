package activities

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// ErrNoPublicURL is why nothing is resumed when the ingress cannot be probed.
var ErrNoPublicURL = errors.New("JOORSYNC_PUBLIC_URL is not set, so joorsync cannot tell that JOOR would reach the ingress, " +
	"and does not resume a suspended subscription: set it to the ingress's address, such as https://hooks.example.com")

// probeClient fails where JOOR would: on a redirect, or a slow answer.
var probeClient = &http.Client{
	Timeout:       5 * time.Second,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// ProbeIngress asks the ingress, at its public URL, whether it could verify and store an account's deliveries.
func ProbeIngress(ctx context.Context, publicURL, account string) error {
	if publicURL == "" {
		return ErrNoPublicURL
	}
	base, err := url.Parse(publicURL)
	if err != nil || base.Host == "" {
		return errors.New("JOORSYNC_PUBLIC_URL: must be a whole URL, such as https://hooks.example.com")
	}
	target := base.JoinPath("readyz")
	target.RawQuery = url.Values{"account": {account}}.Encode()
	notReady := func(cause error) error {
		if withURL, ok := errors.AsType[*url.Error](cause); ok {
			cause = withURL.Err
		}
		return fmt.Errorf("the ingress is not ready: GET JOORSYNC_PUBLIC_URL/readyz?%s: %w", target.RawQuery, cause)
	}

	req, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return notReady(err)
	}
	reply, err := probeClient.Do(req)
	if err != nil {
		return notReady(err)
	}
	defer reply.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(reply.Body, 300)) // it is only quoted
	// A proxy's maintenance page can be a 200 too. The ingress never answers in HTML.
	if reply.StatusCode != http.StatusOK || strings.Contains(reply.Header.Get("Content-Type"), "html") {
		return notReady(fmt.Errorf("answered %d %q", reply.StatusCode, strings.TrimSpace(string(body))))
	}
	return nil
}
