// Package retryafter reads how long a reply asks its caller to wait.
package retryafter

import (
	"net/http"
	"strconv"
	"time"
)

// Seconds reads a header that holds seconds or a date, as Retry-After does. ok is false if it holds neither.
func Seconds(header http.Header, name string, now time.Time) (seconds float64, ok bool) {
	if until, err := http.ParseTime(header.Get(name)); err == nil {
		if theirNow, err := http.ParseTime(header.Get("Date")); err == nil {
			now = theirNow // the server's clock may differ from ours
		}
		return max(0, until.Sub(now).Seconds()), true
	}
	seconds, err := strconv.ParseFloat(header.Get(name), 64)
	return seconds, err == nil && seconds >= 0
}
