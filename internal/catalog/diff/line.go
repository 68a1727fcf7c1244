package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"joorsync/internal/catalog/tree"
)

// Bounds on a line.
const (
	changeWidth = 60  // characters of each side of a change
	valueWidth  = 120 // characters of any other value
	mostValues  = 5   // of an entry that was added or removed
)

// String is one line without control characters, such as:
//
//	wholesale_value 60.00 → 62.00 (Camel, EUR)
//	added Camel, EUR, 62.00
//	removed skus: M, 0071 (Camel)
//	reordered skus (Camel)
func (e Entry) String() string {
	field, where := "", e.Where
	if e.Field != "" {
		field = show(e.Field)
	}
	var line string
	switch e.Kind {
	case Changed:
		was, now := showChange(parseOrText(e.Before), parseOrText(e.After))
		line = strings.TrimPrefix(field+" "+was+" → "+now, " ")
	case Added, Removed:
		whole := e.After
		if e.Kind == Removed {
			whole = e.Before
		}
		if field != "" {
			field += ": "
		}
		line, where = describe(parseOrText(whole), where)
		line = string(e.Kind) + " " + field + line
	default:
		line = string(e.Kind) + " " + cmp.Or(field, "the list")
	}
	if len(where) > 0 {
		line += " (" + showAll(where) + ")"
	}
	return line
}

// Lines returns the lines of the first most entries, and then "and N more" if there are others.
func Lines(entries []Entry, most int) []string {
	shown := entries[:min(len(entries), max(most, 0))]
	lines := make([]string, len(shown), len(shown)+1)
	for i, e := range shown {
		lines[i] = e.String()
	}
	if more := len(entries) - len(shown); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return lines
}

// Summary is Lines joined by "; ".
func Summary(entries []Entry, most int) string { return strings.Join(Lines(entries, most), "; ") }

// parseOrText takes what is not JSON as text. Only an Entry that Compare did not make can have that.
func parseOrText(json []byte) *value {
	v, err := parse(json)
	if err != nil {
		return &value{Node: &tree.Node{Kind: tree.String, Text: string(json)}}
	}
	return v
}

// showChange shows two values so that they never look the same. Text is quoted only where that is needed.
func showChange(before, after *value) (was, now string) {
	was, now = Excerpts(before.text(), after.text(), changeWidth)
	quote := func(v *value, text string) string {
		switch {
		case v.Kind != tree.String:
			return escape(text)
		case was != now && norm.NFC.String(was) == norm.NFC.String(now): // é as one character and as two
			return strconv.QuoteToASCII(text)
		case before.Kind != after.Kind || needsQuotes(was) || needsQuotes(now):
			return strconv.Quote(text)
		}
		return text
	}
	return quote(before, was), quote(after, now)
}

// text is a scalar's text, or the JSON of a list or an object.
func (v *value) text() string {
	if v.IsScalar() {
		return v.Text
	}
	return string(v.json())
}

// describe lists the main values of something that was added or removed.
// Its own label is among them, so it also returns where without that.
func describe(v *value, where []string) (description string, outer []string) {
	if v.Kind == tree.String {
		return show(v.Text), where
	}
	var fields []*value
	if v.Kind == tree.Object {
		v.fields(0, func(_ uint64, field *value) {
			if field.IsScalar() && formOf(field) != blank {
				fields = append(fields, field)
			}
		})
	}
	if len(fields) == 0 {
		return escape(shorten(v.text())), where
	}
	slices.SortStableFunc(fields, func(a, b *value) int { return cmp.Compare(formOf(a), formOf(b)) })
	var texts []string
	for len(where) > 0 {
		last := where[len(where)-1]
		i := slices.IndexFunc(fields, func(field *value) bool { return field.Text == last })
		if i < 0 {
			break
		}
		texts, fields, where = slices.Insert(texts, 0, last), slices.Delete(fields, i, i+1), where[:len(where)-1]
	}
	for _, field := range fields {
		if len(texts) >= mostValues {
			return showAll(texts) + ", …", where
		}
		texts = append(texts, field.Text)
	}
	return showAll(texts), where
}

func showAll(texts []string) string {
	shown := make([]string, len(texts))
	for i, text := range texts {
		shown[i] = show(text)
	}
	return strings.Join(shown, ", ")
}

// show makes any text fit into a line.
func show(text string) string {
	if text = shorten(text); needsQuotes(text) {
		return strconv.Quote(text)
	}
	return text
}

// needsQuotes reports whether text would be invisible or misread without them.
func needsQuotes(text string) bool {
	switch text {
	case "", "null", "[]", "{}":
		return true
	}
	return text != strings.TrimSpace(text) || text[0] == '"' || strings.Contains(text, "  ") || strings.Contains(text, "→") || escape(text) != text
}

// escape writes control characters and invisible ones as Go does.
func escape(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if strconv.IsPrint(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}

// shorten cuts the middle out of a long text, since URLs and codes differ most at their ends.
func shorten(text string) string {
	if utf8.RuneCountInString(text) <= valueWidth {
		return text
	}
	runes := []rune(text)
	return string(runes[:valueWidth/2-1]) + "…" + string(runes[len(runes)-valueWidth/2:])
}

// Excerpts cuts two texts down to width characters each, around the first place where they differ.
// It leaves both whole if they fit.
func Excerpts(a, b string, width int) (string, string) {
	if max(utf8.RuneCountInString(a), utf8.RuneCountInString(b)) <= width {
		return a, b
	}
	from := 0
	for from < min(len(a), len(b)) && a[from] == b[from] {
		from++
	}
	for back := width / 2; from > 0 && back > 0; {
		if from--; utf8.RuneStart(a[from]) {
			back--
		}
	}
	cut := func(text string) string {
		if from > 0 {
			text = "…" + text[from:]
		}
		if runes := []rune(text[:min(len(text), utf8.UTFMax*(width+1))]); len(runes) > width {
			text = string(runes[:width-1]) + "…"
		}
		return strings.Clone(text) // so that the whole text can be freed
	}
	return cut(a), cut(b)
}
