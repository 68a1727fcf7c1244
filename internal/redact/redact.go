// Package redact makes text from another system safe to log, store and print.
package redact

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
)

// Mark stands where a secret was.
const Mark = "[redacted]"

// secretMember matches a JSON member whose name suggests a credential. It catches secrets that we
// do not know, such as a new token or a rotated key.
var secretMember = regexp.MustCompile(
	`(?i)("[\w-]*(?:secret|token|password|authorization|api_?key|signing_?key)[\w-]*"\s*:\s*)"(?:[^"\\]|\\.)*"?`)

// urlExtras matches the user, password and query of a URL within text.
var urlExtras = regexp.MustCompile(`(https?:\\?/\\?/)(?:[^\s"/@]*@)?([^\s"?]*)(?:\?[^\s"]*)?`)

// unicodeEscape matches JSON's \uXXXX, in which any secret can be spelt.
var unicodeEscape = regexp.MustCompile(`(?:\\u[0-9a-fA-F]{4})+`)

var htmlEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;")

// Secrets returns a function that removes the secrets from text, in the spellings that a server is
// likely to echo. It also removes whatever else looks like a credential.
func Secrets(secrets []string) func(string) string {
	var spellings []string
	for _, secret := range secrets {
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
		pairs = append(pairs, spelling, Mark)
	}
	known := strings.NewReplacer(pairs...)
	return func(text string) string {
		text = known.Replace(unicodeEscape.ReplaceAllStringFunc(text, unescape))
		text = secretMember.ReplaceAllString(text, `$1"`+Mark+`"`)
		return urlExtras.ReplaceAllString(text, "$1$2")
	}
}

func unescape(escapes string) string {
	text, _ := jsontext.AppendUnquote(nil, `"`+escapes+`"`) // it replaces half a surrogate pair
	return escapeJSON(string(text))
}

// escapeJSON returns s as a JSON string without the quotes. Invalid UTF-8 is
// replaced, as a server would replace it.
func escapeJSON(s string) string {
	quoted, _ := jsontext.AppendQuote(nil, s)
	return string(quoted[1 : len(quoted)-1])
}

// Line puts text on one printable line, and cuts it after most bytes. Remove the secrets first,
// since one that is cut in two is no longer found.
func Line(text string, most int) string {
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " ")
	if len(text) > most {
		text = text[:most] + "…"
	}
	return strings.ToValidUTF8(text, "\ufffd")
}
