package reconcile

import (
	"fmt"

	"joorsync/internal/catalog"
	"joorsync/internal/catalog/diff"
)

// repairKind is the Kind of an example that shows a repair.
const repairKind = "repair"

// FewDifferences is how many differences of a part are shown where space is short.
const FewDifferences = 3

// Example shows one repair or discrepancy, short enough for a workflow's history.
type Example struct {
	ProductID   string   `json:"product_id"`
	Kind        string   `json:"kind"` // of discrepancy, or "repair"
	Part        string   `json:"part"`
	Differences []string `json:"differences,omitempty"` // the first few lines, from ours to theirs
	Ours        string   `json:"ours"`                  // JSON, cut down around its first difference; "-" if there is none
	Theirs      string   `json:"theirs"`
}

// NewExample takes two JSON values with the same formatting, so that it can find their first difference.
func NewExample(kind, productID, part string, ours, theirs []byte) Example {
	const valueWidth, lineWidth = 200, 300
	e := Example{ProductID: productID, Kind: kind, Part: part}
	e.Ours, e.Theirs = diff.Excerpts(orDash(ours), orDash(theirs), valueWidth)
	differences, err := diff.Compare(ours, theirs)
	if e.Differences = DescribeDifferences(part, differences, FewDifferences); err != nil {
		e.Differences = []string{err.Error()} // an example is no reason to fail a run
	}
	for i, line := range e.Differences { // labels make a line long in deeply nested lists
		if short := fmt.Sprintf("%.*s", lineWidth, line); short != line {
			e.Differences[i] = short + "…"
		}
	}
	return e
}

func orDash(json []byte) string {
	if len(json) == 0 || string(json) == "null" {
		return "-"
	}
	return string(json)
}

// DescribeDifferences is diff.Lines for a repair or a discrepancy. If that is about
// a whole product which one side lacks, it says just that.
func DescribeDifferences(part string, differences []diff.Entry, most int) []string {
	if part == catalog.WholeProduct.Subject() && len(differences) == 1 && differences[0].Field == "" {
		return []string{string(differences[0].Kind) + " the whole product"}
	}
	return diff.Lines(differences, most)
}
