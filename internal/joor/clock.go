package joor

import (
	"context"
	"errors"
	"net/http"
	"time"

	"joorsync/internal/config"
)

// ServerTime reads JOOR's clock, truncated to the second, from a reply's Date header. Any reply
// will do, so the request carries no credentials.
func (c *Client) ServerTime(ctx context.Context) (time.Time, error) {
	target, err := endpoint(c.account, config.APIURL)
	if err != nil {
		return time.Time{}, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodHead, target.String(), nil)
	if err != nil {
		return time.Time{}, err
	}
	reply, err := send(req)
	if err != nil {
		return time.Time{}, c.report(ctx, "HEAD "+string(config.APIURL), err)
	}
	defer reply.Body.Close()
	now, err := http.ParseTime(reply.Header.Get("Date"))
	if err != nil {
		return now, errors.New("JOOR's reply has no Date header")
	}
	return now, nil
}
