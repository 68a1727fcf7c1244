// Package signature checks the HMAC-SHA256 signature of a webhook request by a
// scheme that comes from settings, and can find that scheme from one request.
package signature

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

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
	TimestampHeader        string // SignatureHeader again means "t=…,v1=…"
	SignedContent          string
	DeliveryIDHeader       string
}

// SettingsOf picks the signature settings out of an account's.
func SettingsOf(a config.Account) Settings {
	return Settings{
		Secret:           a.Get(config.WebhookSecret),
		PreviousSecret:   a.Get(config.WebhookSecretPrevious),
		SignatureHeader:  a.Get(config.SignatureHeader),
		TimestampHeader:  a.Get(config.TimestampHeader),
		SignedContent:    a.Get(config.SignedContent),
		DeliveryIDHeader: a.Get(config.DeliveryIDHeader),
	}
}

// String keeps the secrets out of whatever prints the settings.
func (Settings) String() string { return "signature settings" }

// GoString keeps the secrets out of %#v.
func (s Settings) GoString() string { return s.String() }

// Secret says which of an account's secrets signed a request.
type Secret string

// The secrets.
const (
	Current  Secret = "current"
	Previous Secret = "previous"
)

// Scheme is parsed settings. It is safe for concurrent use.
type Scheme struct {
	signatureHeader, timestampHeader, idHeader string // canonical names

	content                 []string // literal text and placeholders, in order
	signsTimestamp, signsID bool
	keys                    []key
}

type key struct {
	name Secret
	macs *sync.Pool // of keyed hash.Hash: keying costs more than hashing a small body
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

func newScheme(s Settings) (*Scheme, error) {
	for _, header := range []struct {
		key  config.Key
		name string
	}{
		{config.SignatureHeader, s.SignatureHeader},
		{config.TimestampHeader, s.TimestampHeader},
		{config.DeliveryIDHeader, s.DeliveryIDHeader},
	} {
		if !headerName.MatchString(header.name) {
			return nil, fmt.Errorf("%s: give the header's name alone, with no colon, space or value", header.key)
		}
	}
	content, err := parseContent(s.SignedContent)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", config.SignedContent, err)
	}
	scheme := &Scheme{
		signatureHeader: http.CanonicalHeaderKey(s.SignatureHeader),
		timestampHeader: http.CanonicalHeaderKey(s.TimestampHeader),
		idHeader:        http.CanonicalHeaderKey(s.DeliveryIDHeader),
		content:         content,
		signsTimestamp:  slices.Contains(content, timestampField),
		signsID:         slices.Contains(content, idField),
	}
	scheme.addKey(Current, s.Secret)
	scheme.addKey(Previous, s.PreviousSecret)
	return scheme, nil
}

// addKey skips an empty secret, with which anyone could sign.
func (s *Scheme) addKey(name Secret, secret string) {
	if secret != "" {
		s.keys = append(s.keys, key{name, &sync.Pool{New: func() any { return hmac.New(sha256.New, []byte(secret)) }}})
	}
}

// parseContent splits a template into literal text and placeholders. In the
// text, \n is a line feed, which an environment file cannot easily hold.
func parseContent(template string) ([]string, error) {
	if strings.Count(template, bodyField) != 1 {
		return nil, fmt.Errorf("it must hold %s once, such as %s.%[1]s", bodyField, timestampField)
	}
	template = strings.ReplaceAll(template, `\n`, "\n")
	var parts []string
	end := 0
	for _, span := range placeholder.FindAllStringIndex(template, -1) {
		field := template[span[0]:span[1]]
		if field != bodyField && field != timestampField && field != idField {
			return nil, fmt.Errorf("unknown placeholder %q: use %s, %s and %s", field, bodyField, timestampField, idField)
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
