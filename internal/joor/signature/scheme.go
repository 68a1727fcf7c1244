// Package signature checks the HMAC-SHA256 signature of a webhook request by a
// scheme that comes from settings, and can find that scheme from one request.
package signature

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"joorsync/internal/config"
)

// The placeholders of the signed content.
const (
	bodyField      = "{body}"
	timestampField = "{timestamp}"
	idField        = "{id}"
)

// Settings describes a scheme. It is comparable, so a change is cheap to notice.
type Settings struct {
	Secret, PreviousSecret string
	SignatureHeader        string
	TimestampHeader        string // the same as SignatureHeader for "t=…,v1=…"
	SignedContent          string
	DeliveryIDHeader       string

	unreadable config.Key // the first key that cannot be decrypted, so that it compares unequal to an unset one
}

// SettingsOf picks the signature settings out of an account's.
func SettingsOf(a config.Account) Settings {
	var s Settings
	get := func(key config.Key) string {
		value := a.Get(key)
		if value == "" && s.unreadable == "" && a.Source(key) == config.Unreadable {
			s.unreadable = key
		}
		return value
	}
	s.Secret, s.PreviousSecret = get(config.WebhookSecret), get(config.WebhookSecretPrevious)
	s.SignatureHeader, s.TimestampHeader = get(config.SignatureHeader), get(config.TimestampHeader)
	s.SignedContent, s.DeliveryIDHeader = get(config.SignedContent), get(config.DeliveryIDHeader)
	return s
}

// String keeps the secrets out of whatever prints the settings.
func (Settings) String() string { return "signature settings" }

// GoString keeps the secrets out of %#v.
func (s Settings) GoString() string { return s.String() }

// Scheme verifies requests according to an account's Settings. It is safe for concurrent use.
type Scheme struct {
	signatureHeader, timestampHeader, idHeader string // canonical names

	content                 []string // literal text and placeholders, in order
	signsTimestamp, signsID bool
	keys                    []key
}

// ForAccount returns the account's scheme. The error names the settings that
// are missing or wrong, and never holds a secret.
func ForAccount(a config.Account) (*Scheme, error) {
	if err := a.Require(config.Webhooks); err != nil {
		return nil, err
	}
	return newScheme(SettingsOf(a))
}

var (
	placeholder = regexp.MustCompile(`\{[^{}]*\}`)
	headerName  = regexp.MustCompile("^[!#$%&'*+.^_`|~0-9A-Za-z-]*$")
)

// CheckValue refuses a value that a signature setting cannot have. Other keys pass.
func CheckValue(key config.Key, value string) (err error) {
	switch key {
	case config.SignedContent:
		_, err = parseContent(value)
	case config.SignatureHeader, config.TimestampHeader, config.DeliveryIDHeader:
		if !headerName.MatchString(value) {
			err = fmt.Errorf("%s: give the header's name alone, with no colon, space or value", key)
		}
	}
	return err
}

func newScheme(s Settings) (*Scheme, error) {
	content, err := parseContent(s.SignedContent)
	if err := cmp.Or(err,
		CheckValue(config.SignatureHeader, s.SignatureHeader),
		CheckValue(config.TimestampHeader, s.TimestampHeader),
		CheckValue(config.DeliveryIDHeader, s.DeliveryIDHeader),
	); err != nil {
		return nil, err
	}
	return &Scheme{
		signatureHeader: http.CanonicalHeaderKey(s.SignatureHeader),
		timestampHeader: http.CanonicalHeaderKey(s.TimestampHeader),
		idHeader:        http.CanonicalHeaderKey(s.DeliveryIDHeader),
		content:         content,
		signsTimestamp:  slices.Contains(content, timestampField),
		signsID:         slices.Contains(content, idField),
		keys:            append(deriveKeys(Current, s.Secret), deriveKeys(Previous, s.PreviousSecret)...),
	}, nil
}

// parseContent splits a template into literal text and placeholders. In the
// text, \n is a line feed, which an environment file cannot easily hold.
func parseContent(template string) ([]string, error) {
	if strings.Count(template, bodyField) != 1 {
		return nil, fmt.Errorf("%s: it must hold {body} once, such as {timestamp}.{body}", config.SignedContent)
	}
	template = strings.ReplaceAll(template, `\n`, "\n")
	var parts []string
	end := 0
	for _, span := range placeholder.FindAllStringIndex(template, -1) {
		field := template[span[0]:span[1]]
		if field != bodyField && field != timestampField && field != idField {
			return nil, fmt.Errorf("%s: unknown placeholder %q: use {body}, {timestamp} and {id}", config.SignedContent, field)
		}
		parts = append(parts, template[end:span[0]], field)
		end = span[1]
	}
	parts = append(parts, template[end:])
	return slices.DeleteFunc(parts, func(part string) bool { return part == "" }), nil
}

// SignsTimestamp reports whether the time of signing is part of what is signed.
// If it is not, an old request cannot be told from a new one.
func (s *Scheme) SignsTimestamp() bool { return s.signsTimestamp }

// SignsBodyID reports whether the signed content holds an {id} that no header
// carries. The caller then sets Claim.ID from the body before Verify.
func (s *Scheme) SignsBodyID() bool { return s.signsID && s.idHeader == "" }
