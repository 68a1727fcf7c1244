package match

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// asTyped has the letters and signs that Unicode does not take apart, as people type them.
var asTyped = strings.NewReplacer(
	"ø", "o", "æ", "ae", "œ", "oe", "ł", "l", "đ", "d", "ð", "d", "þ", "th", "ħ", "h", "ı", "i",
	"‘", "'", "’", "'", "“", `"`, "”", `"`, "‐", "-", "–", "-", "—", "-", "⁄", "/",
)

// Fold removes what a search overlooks: case, accents, the width of characters, and spacing.
func Fold(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		text = asTyped.Replace(strings.Map(dropInvisible, cases.Fold().String(norm.NFKD.String(text))))
	}
	return strings.Join(strings.Fields(strings.ToLower(text)), " ")
}

// dropInvisible drops accents, and characters such as the soft hyphen. It keeps the marks
// of scripts like Thai and Devanagari, in which they are vowels.
func dropInvisible(r rune) rune {
	if unicode.In(r, unicode.Inherited, unicode.Cf) {
		return -1
	}
	return r
}
