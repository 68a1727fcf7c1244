// Package joor is the adapter to JOOR's REST API. It has three layers:
//
//   - Reply formats, without I/O: published.go has what JOOR documents, and
//     assumed.go and envelope.go have what we could not verify.
//   - The base client: client.go, token.go, transport.go, errors.go and
//     scrub.go make a call, and turn a failure into an Error without secrets.
//   - The endpoints: subscription.go, products.go, export*.go and paging.go make
//     the calls and check the replies. rows.go streams the lists in them.
//
// Nothing here has been run against JOOR itself.
package joor

import (
	"cmp"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// baseURLs holds the URLs of one JOOR environment.
type baseURLs struct{ token, api string }

var environments = map[string]baseURLs{
	"sandbox":    {"https://atlas-sandbox.jooraccess.com/auth/", "https://apisandbox.jooraccess.com/v4"},
	"production": {"https://atlas.jooraccess.com/auth/", "https://api.jooraccess.com/v4"},
}

// JOOR's rate limit: an account has 300 credits in each window.
const (
	CreditWindow = 300 * time.Second
	ReadCredits  = 1 // the cost of a GET
	WriteCredits = 5 // the cost of a POST
)

// The members of the v4 envelope.
const (
	dataKey   = "data"
	errorsKey = "errors"
)

// tokenReply is the reply to the password grant.
type tokenReply struct {
	AccessToken string         `json:"access_token"`
	ExpiresIn   lenientSeconds `json:"expires_in"`
}

// lenientSeconds is a number of seconds, sent as a JSON number or as a string.
type lenientSeconds float64

// UnmarshalJSON implements json.Unmarshaler.
func (s *lenientSeconds) UnmarshalJSON(value []byte) error {
	return json.Unmarshal([]byte(cmp.Or(textOf(value), "0")), (*float64)(s))
}

// ErrorEntry is one entry of a reply's "errors", in JOOR's own words.
type ErrorEntry struct {
	Code    string `json:"code,omitempty"`
	Field   string `json:"field,omitempty"`
	Message string `json:"message,omitempty"`
	Details string `json:"details,omitempty"` // JSON, as JOOR sent it
}

// parseErrors returns every entry of a reply's "errors". It is lenient: an
// entry of an unknown shape is kept whole, as its message.
func parseErrors(reply []byte) []ErrorEntry {
	return parseEntries(members(reply)[errorsKey])
}

func parseEntries(value jsontext.Value) []ErrorEntry {
	if isEmpty(value) || value.Kind() == '0' { // a number is a count of errors, as in a reply with stats
		return nil
	}
	list := elements(value)
	if list == nil {
		list = []jsontext.Value{value}
	}
	entries := make([]ErrorEntry, len(list))
	for i, raw := range list {
		entries[i] = parseEntry(raw)
	}
	return entries
}

func parseEntry(raw jsontext.Value) ErrorEntry {
	entry := members(raw)
	details := members(entry["details"])
	parsed := ErrorEntry{
		Code:    cmp.Or(textOf(entry["status"]), textOf(entry["code"])),
		Field:   cmp.Or(textOf(entry["field"]), textOf(details["field"])),
		Message: cmp.Or(textOf(entry["message"]), textOf(raw)),
	}
	if !isEmpty(entry["details"]) {
		parsed.Details = textOf(entry["details"])
	}
	if parsed.Field == "" && len(details) == 1 {
		for name := range details {
			parsed.Field = name
		}
	}
	return parsed
}
