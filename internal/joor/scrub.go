package joor

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"joorsync/internal/config"
)

const (
	redacted = "[redacted]"
	maxQuote = 500 // bytes of JOOR's text in one field of an Error
)

// secretMember matches a JSON member whose name suggests a credential. It catches secrets that we
// do not know, such as a new token or a rotated key.
var secretMember = regexp.MustCompile(
	`(?i)("[\w-]*(?:secret|token|password|authorization|api_?key|signing_?key)[\w-]*"\s*:\s*)"(?:[^"\\]|\\.)*"?`)

// urlExtras matches the user, password and query of a URL within text.
var urlExtras = regexp.MustCompile(`(https?:\\?/\\?/)(?:[^\s"/@]*@)?([^\s"?]*)(?:\?[^\s"]*)?`)

// secrets is a list of values that must not leave this package.
type secrets []string

// secretsOf gathers an account's secrets, and the long query values of its
// URLs, which may be keys.
func secretsOf(account config.Account) secrets {
	const shortestKey = 12
	var found secrets
	for _, entry := range config.Catalog {
		value := account.Get(entry.Key)
		if entry.Secret {
			found = append(found, value)
		} else if u, err := url.Parse(value); err == nil {
			for _, values := range u.Query() {
				found = append(found, slices.DeleteFunc(values, func(v string) bool { return len(v) < shortestKey })...)
			}
		}
	}
	return found
}

// redactor returns a function that removes the secrets from text, in the
// spellings that a server is likely to echo.
func (s secrets) redactor() func(string) string {
	var spellings []string
	for _, secret := range s {
		if secret == "" {
			continue
		}
		inJSON := escapeJSON(secret)
		spellings = append(spellings, secret, url.QueryEscape(secret), url.PathEscape(secret),
			inJSON, strings.ReplaceAll(inJSON, "/", `\/`), htmlEscaper.Replace(secret))
	}
	slices.SortFunc(spellings, func(a, b string) int { return cmp.Compare(len(b), len(a)) }) // longest first, as one may be a prefix of another
	var pairs []string
	for _, spelling := range spellings {
		pairs = append(pairs, spelling, redacted)
	}
	known := strings.NewReplacer(pairs...)
	return func(text string) string {
		text = known.Replace(unicodeEscape.ReplaceAllStringFunc(text, unescape))
		text = secretMember.ReplaceAllString(text, `$1"`+redacted+`"`)
		return urlExtras.ReplaceAllString(text, "$1$2")
	}
}

var htmlEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;")

// unicodeEscape matches JSON's \uXXXX, in which any secret can be spelt.
var unicodeEscape = regexp.MustCompile(`(?:\\u[0-9a-fA-F]{4})+`)

func unescape(escapes string) string { return escapeJSON(textOf([]byte(`"` + escapes + `"`))) }

// escapeJSON returns s as a JSON string without the quotes. Invalid UTF-8 is
// replaced, as a server would replace it.
func escapeJSON(s string) string {
	quoted, _ := jsontext.AppendQuote(nil, s)
	return string(quoted[1 : len(quoted)-1])
}

// scrubber returns a function that makes text from outside safe to log, store and print: without
// secrets, on one line, and short.
func (s secrets) scrubber() func(string) string {
	redact := s.redactor()
	return func(text string) string {
		text = redact(text[:min(len(text), headSize)]) // far more than maxQuote, so a secret cut in two is dropped below
		text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " ")
		if len(text) > maxQuote {
			text = text[:maxQuote] + "…"
		}
		return strings.ToValidUTF8(text, "\ufffd")
	}
}

// scrub cleans every text of an error, in place.
func (s secrets) scrub(e *Error) {
	clean := s.scrubber()
	e.Cause, e.Quote = clean(e.Cause), clean(e.Quote)
	for i, entry := range e.Entries {
		e.Entries[i] = ErrorEntry{clean(entry.Code), clean(entry.Field), clean(entry.Message), clean(entry.Details)}
	}
}
