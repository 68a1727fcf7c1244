package notify

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var (
	anyURL = regexp.MustCompile(`[\w+]+://[^\s"]*`)
	// The scheme and the names of parameters are no secret, and an error is clearer with them.
	publicParts = regexp.MustCompile(`^[\w+]+://|[?&]\w+=`)
	escapes     = regexp.MustCompile(`(%[[:xdigit:]]{2})+`)
	word        = regexp.MustCompile(`[\pL\pN]+`)
)

// withoutURL removes a secret URL from an error's text. shoutrrr quotes rebuilt
// URLs and single values, and a server may repeat any part, so every word of
// the URL is masked.
func withoutURL(text, secret string) string {
	text = decode(anyURL.ReplaceAllString(text, "(URL)"))
	if u, err := url.Parse(secret); err == nil {
		if password, _ := u.User.Password(); password != "" {
			text = strings.ReplaceAll(text, decode(password), "***")
		}
	}
	words := word.FindAllString(decode(publicParts.ReplaceAllString(secret, " ")), -1)
	text = word.ReplaceAllStringFunc(text, func(w string) string {
		// A short word occurs inside many harmless ones, so it must match exactly.
		if slices.ContainsFunc(words, func(s string) bool { return w == s || (len(s) > 5 && strings.Contains(w, s)) }) {
			return "***"
		}
		return w
	})
	return clip(strings.Join(strings.Fields(text), " "))
}

// decode undoes percent-encoding, however often it was applied.
func decode(text string) string {
	for escapes.MatchString(text) {
		text = escapes.ReplaceAllStringFunc(text, func(escaped string) string {
			plain, _ := url.PathUnescape(escaped) // the pattern admits only what is valid
			return plain
		})
	}
	return text
}
