// Package poll waits for something by checking it repeatedly.
package poll

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// Schedule says how often to check, and for how long.
type Schedule struct{ Interval, Timeout time.Duration }

// Until calls check until it succeeds. At the timeout it returns check's last error.
func (s Schedule) Until(ctx context.Context, check func() error) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) { return struct{}{}, check() },
		backoff.WithBackOff(backoff.NewConstantBackOff(s.Interval)), backoff.WithMaxElapsedTime(s.Timeout))
	return err
}

// CheckURL returns nil if a URL on this machine answers 200. It uses no proxy.
func CheckURL(ctx context.Context, url string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return backoff.Permanent(err)
	}
	response, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answers %s", request.URL.Path, response.Status)
	}
	return nil
}
