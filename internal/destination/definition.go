package destination

import (
	"errors"
	"net/url"
	"strconv"
	"strings"
	"time"

	"joorsync/internal/catalog"
	"joorsync/internal/destination/jq"
)

// Definition says what a destination is sent, and how. Parse fills in every default.
// It is safe for concurrent use.
type Definition struct {
	URL         string   // empty if it is given apart from the definition
	Accounts    []string // nil for those that exist when it is added
	AllAccounts bool     // also those that are added later
	StartNow    bool     // it is not sent the catalog first
	EveryChange bool
	Parts       catalog.Parts // whose updates it is sent
	Batch       int           // the most changes in one call of Requests; 1 unless the definition has batch

	Interval    time.Duration // the least time from one request to the next; 0 for no limit
	Concurrency int
	Timeout     time.Duration
	Auth        Auth

	batched                 bool        // the changes come as a list, even with a Batch of 1
	filter, request, errors *jq.Program // nil if the definition lacks it
	constantPaths           []string    // the strings that request may give as a path
}

// HasFilter reports whether the destination holds only some of the products.
func (d *Definition) HasFilter() bool { return d.filter != nil }

// HasErrors reports whether Judge needs the body of a reply.
func (d *Definition) HasErrors() bool { return d.errors != nil }

// SameFilter reports whether the filters are equal, but for spacing and comments.
func (d *Definition) SameFilter(other *Definition) bool { return d.filter.Same(other.filter) }

// SameRequests reports whether request, batch and parts are equal.
func (d *Definition) SameRequests(other *Definition) bool {
	return d.request.Same(other.request) && d.Batch == other.Batch && d.batched == other.batched && d.Parts == other.Parts
}

// CheckURL refuses an address that cannot be a destination's. The error never quotes it.
func CheckURL(address string) error {
	u, err := url.Parse(address)
	switch {
	case !strings.HasPrefix(strings.ToLower(address), "http://") && !strings.HasPrefix(strings.ToLower(address), "https://"):
		return errors.New("the URL must begin with http:// or https://")
	case err != nil || strings.Contains(address, " "):
		return errors.New("the URL is not valid: look for a space, a stray % or a wrong port")
	case u.Hostname() == "":
		return errors.New("the URL has no host")
	case u.User != nil:
		return errors.New("the URL must not hold a user or a password: use auth in the definition")
	case strings.Contains(address, "#"):
		return errors.New("the URL must not have a fragment: write a # that belongs to it as %23")
	}
	if port, err := strconv.ParseUint(u.Port(), 10, 16); u.Port() != "" && (err != nil || port == 0) {
		return errors.New("the URL's port must be from 1 to 65535")
	}
	return nil
}
