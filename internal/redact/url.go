package redact

import (
	"net/url"
	"strings"
)

// The lengths from which a piece of a URL may be a key.
const (
	shortestKeyInPath  = 16
	shortestKeyInQuery = 12
)

const hidden = "***"

// URL shows an address without its user, its query's values or the long segments of its path.
// Some addresses, such as Slack's, are themselves the secret.
func URL(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Opaque != "" {
		return hidden
	}
	segments := strings.Split(u.EscapedPath(), "/")
	for i, segment := range segments {
		if len(segment) >= shortestKeyInPath {
			segments[i] = hidden
		}
	}
	shown := (&url.URL{Scheme: u.Scheme, Host: u.Host}).String() + strings.Join(segments, "/")
	if u.RawQuery == "" {
		return shown
	}
	pairs := strings.Split(u.RawQuery, "&")
	for i, pair := range pairs {
		pairs[i] = hidden
		if name, _, hasValue := strings.Cut(pair, "="); hasValue && len(name) < shortestKeyInPath {
			pairs[i] = name + "=" + hidden
		}
	}
	return shown + "?" + strings.Join(pairs, "&")
}

// KeysInPath lists the segments of a URL's path that are long enough to be keys.
func KeysInPath(u *url.URL) (keys []string) {
	for segment := range strings.SplitSeq(u.EscapedPath(), "/") {
		if len(segment) >= shortestKeyInPath {
			unescaped, _ := url.PathUnescape(segment) // EscapedPath is always valid
			keys = append(keys, segment, unescaped)
		}
	}
	return keys
}

// KeysInQuery lists the values of a URL's query that are long enough to be keys.
func KeysInQuery(u *url.URL) (keys []string) {
	for name, values := range u.Query() {
		for _, value := range values {
			if value == "" {
				value = name // as in /hook?KEY
			}
			if len(value) >= shortestKeyInQuery {
				keys = append(keys, value)
			}
		}
	}
	return keys
}
