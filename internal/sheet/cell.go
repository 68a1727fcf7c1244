package sheet

import (
	"time"
	"unicode/utf16"

	"joorsync/internal/catalog/tree"
)

// cell is a value and its column. One with neither text nor a time is blank.
type cell struct {
	column *column
	text   string
	time   time.Time

	// tally decides whether the text is written as a number. Without one it never is.
	tally        *tally
	isJSONNumber bool
}

// row holds cells in any order, and need not have one for every column.
type row []cell

// emitRow takes a row, which is only valid until it returns.
type emitRow func(row) error

func (c *column) text(text string) cell { return cell{column: c, text: text} }

func (c *column) time(at time.Time) cell { return cell{column: c, time: at} }

// scalar makes a cell that is a number if the column turns out to hold numbers.
func (c *column) scalar(node tree.Node) cell {
	return cell{column: c, text: node.Text, tally: &c.tally, isJSONNumber: node.Kind == tree.Number}
}

// number reports whether the cell is written as a number, and with how many decimals.
// It is only right after the table's survey.
func (c cell) number() (decimals int, ok bool) {
	if c.tally == nil || !c.tally.holdsNumbers() {
		return 0, false
	}
	d, ok := parseDecimal(c.text)
	return len(d.fraction), ok && d.fitsExcel()
}

// cutText cuts text between two characters, after at most limit UTF-16 units.
func cutText(text string, limit int) (head, rest string) {
	if len(text) <= limit { // no character has more units than bytes
		return text, ""
	}
	units := 0
	for i, character := range text {
		if units += utf16.RuneLen(character); units > limit {
			return text[:i], text[i:]
		}
	}
	return text, ""
}

// timeHeader names a column of times, and their zone. The machine's own zone has no name
// in Go, so it goes by its abbreviations, such as CET/CEST.
func timeHeader(name string, zone *time.Location) string {
	zoneName := zone.String()
	if zoneName == "Local" || zoneName == "" {
		year := time.Now().Year()
		zoneName = time.Date(year, time.January, 1, 0, 0, 0, 0, zone).Format("MST")
		if july := time.Date(year, time.July, 1, 0, 0, 0, 0, zone).Format("MST"); july != zoneName {
			zoneName += "/" + july
		}
	}
	return name + " (" + zoneName + ")"
}
