package diff

import (
	"slices"
	"strings"
	"unicode"

	"joorsync/internal/catalog/tree"
)

// form is what a scalar looks like. With no key to go by, that is the only sign of what it is for.
type form uint8

// The forms, from the best name for an entry to the worst.
const (
	word    form = iota // "Camel", "EUR", "Resort 2027"
	code                // "SH-00042-M", "#C19A6B", "007"
	numeral             // 38, 6.5 or "7001", which may be an ID, a size or a quantity
	opaque              // a barcode, URL, hash, time or long text
	amount              // 60.00, "€60" or "60.00 EUR"
	blank               // true, false, null or ""
	numForms
)

// isText reports whether values of the form usually say which entry this is, and not how much or whether.
func (f form) isText() bool { return f == word || f == code || f == opaque }

func formOf(v *value) form {
	const longestWord, longestCode, longestNumeral = 60, 24, 7
	if v.Kind == tree.Null || v.Kind == tree.Bool || v.Text == "" {
		return blank
	} else if len(v.Text) > longestWord {
		return opaque
	}
	var letters, digits, points, spaces, currencies int
	var last rune
	joined := false // a digit touches a letter or a sign, as in a code
	for _, r := range strings.TrimPrefix(v.Text, "-") {
		switch {
		case unicode.IsDigit(r):
			digits++
		case unicode.IsLetter(r):
			letters++
		case r == '.' || r == ',':
			points++
		case r == ' ':
			spaces++
		case unicode.Is(unicode.Sc, r):
			currencies++
		default:
			letters++
		}
		joined = joined || (last != 0 && last != ' ' && r != ' ' && unicode.IsDigit(r) != unicode.IsDigit(last))
		last = r
	}
	numeric := digits > 0 && (letters == 0 || v.Kind == tree.Number)
	switch {
	case numeric && len(v.Text) <= len("10.5") && currencies == 0 && strings.HasSuffix(v.Text, ".5"): // a half size
		return numeral
	case numeric && points+currencies+letters > 0, digits > 1 && points > 0 && spaces == 1 && letters <= len("EUR"):
		return amount
	case numeric && digits > longestNumeral:
		return opaque
	case numeric && digits > 1 && v.Text[0] == '0':
		return code
	case numeric:
		return numeral
	case strings.Contains(v.Text, "://"), digits > 0 && strings.Count(v.Text, ":") > 1, spaces == 0 && len(v.Text) > longestCode:
		return opaque
	case joined && spaces == 0, v.Text[0] == '#':
		return code
	}
	return word
}

// formCounts counts the forms of one field's values in a list.
type formCounts [numForms]int32

// usual is the form of the field as a whole. Blanks do not count, and 60 among amounts is an amount.
func (c formCounts) usual() form {
	if c[amount] > 0 {
		c[amount], c[numeral] = c[amount]+c[numeral], 0
	}
	most := slices.Max(c[:blank])
	if most == 0 {
		return blank
	}
	return form(slices.Index(c[:], most))
}

// plainText is the same for scalars that differ only in type or in zeros after the point: "60", 60 and 60.00.
func plainText(v *value, f form) string {
	if f == amount && strings.Contains(v.Text, ".") {
		return strings.TrimSuffix(strings.TrimRight(v.Text, "0"), ".")
	}
	return v.Text
}
