package sender

import (
	"cmp"
	"errors"
	"net/url"
	"strings"

	"joorsync/internal/destination"
)

// parseURL returns an empty URL with its error, so that a preview can go on.
func parseURL(d *destination.Definition, secrets Secrets) (*url.URL, error) {
	address := cmp.Or(secrets.URL, d.URL)
	if address == "" {
		return new(url.URL), missing(destination.URLKey)
	}
	if err := destination.CheckURL(address); err != nil {
		return new(url.URL), err
	}
	return url.Parse(address)
}

// join adds a request's escaped path and query to those of the destination. Nothing else can change.
func join(base *url.URL, target string) (*url.URL, error) {
	if target == "" {
		return base, nil
	}
	joined := *base
	path, query, _ := strings.Cut(target, "?")
	if path != "" {
		var err error
		joined.RawPath = strings.TrimSuffix(base.EscapedPath(), "/") + path
		if joined.Path, err = url.PathUnescape(joined.RawPath); err != nil || path[0] != '/' {
			return nil, errors.New("the request's path is not valid")
		}
	}
	if query != "" {
		joined.RawQuery = strings.TrimPrefix(base.RawQuery+"&"+query, "&")
	}
	return &joined, nil
}
