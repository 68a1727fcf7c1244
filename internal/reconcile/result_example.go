package reconcile

import (
	"strings"
	"unicode/utf8"
)

// repairKind is the Kind of an example that shows a repair.
const repairKind = "repair"

// Example shows both values of one difference, short enough for a workflow's history.
type Example struct {
	ProductID string `json:"product_id"`
	Kind      string `json:"kind"` // of discrepancy, or "repair"
	Part      string `json:"part"`
	Ours      string `json:"ours"`
	Theirs    string `json:"theirs"`
}

// NewExample takes two JSON values with the same formatting, so that it can find their first difference.
func NewExample(kind, productID, part string, ours, theirs []byte) Example {
	const width = 200
	e := Example{ProductID: productID, Kind: kind, Part: part}
	e.Ours, e.Theirs = Excerpts(string(ours), string(theirs), width)
	return e
}

// Excerpts cuts two JSON values down to width characters, around the first
// place where they differ. A side that has nothing is "-".
func Excerpts(ours, theirs string, width int) (string, string) {
	same := 0
	for same < min(len(ours), len(theirs)) && ours[same] == theirs[same] {
		same++
	}
	from := max(0, same-width*2/3)
	for from > 0 && !utf8.RuneStart(ours[from]) {
		from--
	}
	cut := func(value string) string {
		if value == "" || value == "null" {
			return "-"
		}
		if from > 0 {
			value = "…" + value[from:]
		}
		if text := []rune(value[:min(len(value), utf8.UTFMax*(width+1))]); len(text) > width {
			value = string(text[:width-1]) + "…"
		}
		return strings.Clone(value) // so that the whole value can be freed
	}
	return cut(ours), cut(theirs)
}
