package workflows

import (
	"strings"
	"unicode"
)

// Markdown makes text safe for a summary, which the Temporal UI renders as
// Markdown. The result is one line that reads as the text did.
func Markdown(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case unicode.IsControl(r):
			r = ' '
		case strings.ContainsRune("\\`*_[]<>#|~&!:${", r):
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}
