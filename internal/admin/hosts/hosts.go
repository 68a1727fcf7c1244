// Package hosts judges a request's Host header, for servers that have no login.
//
// Listening on loopback does not keep a web page out: it can point its own name
// at 127.0.0.1, and the browser then lets it read and write there. Its requests
// still carry that name. deploy/compose/Caddyfile has the same rule for Compose.
package hosts

import (
	"net"
	"net/url"
	"strings"
)

// IsLoopback reports whether a host, with or without a port, can only mean this machine.
func IsLoopback(host string) bool {
	name := withoutPort(host)
	return strings.EqualFold(name, "localhost") || net.ParseIP(name).IsLoopback()
}

// Matches reports whether a host is that of a URL. Ports do not count, since a
// proxy or a tunnel changes them.
func Matches(host, rawURL string) bool {
	parsed, err := url.Parse(rawURL)
	return err == nil && parsed.Hostname() != "" && strings.EqualFold(withoutPort(host), parsed.Hostname())
}

func withoutPort(host string) string { return (&url.URL{Host: host}).Hostname() }
