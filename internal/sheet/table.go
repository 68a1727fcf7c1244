package sheet

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// table is a sheet of a workbook, or a whole CSV file, before Excel's limits are applied.
type table struct {
	name     string
	columns  []*column
	rows     func(emitRow) error // gives the same rows at every call
	rowCount int                 // set by survey
	group    int                 // of the columns that are added next
}

// column is one column of a table.
type column struct {
	name  string
	part  string // the part whose JSON it comes from; empty for a column of our own
	group int    // columns of one entry share a group, which comes before those of the lists inside it
	place place

	// What the survey found.
	used      bool
	tally     tally
	width     int     // of the longest value, in characters
	continued *column // takes the text that does not fit in this column's cells
	index     int     // in the table
}

// place orders the columns of a group. Those in one place keep the order in which they were added.
type place int

const (
	identifying place = iota // says whose row it is, and is repeated if the columns need more than one sheet
	beforeFields
	amongFields
	afterFields
	longText
)

// A field with a value of over this many characters, such as a description, comes after the others.
const longTextWidth = 80

func (t *table) startGroup() { t.group++ }

func (t *table) add(c *column) *column {
	c.group = t.group
	t.columns = append(t.columns, c)
	return c
}

// addOwn adds a column that does not come from JOOR's JSON. It appears even if the table has no rows.
func (t *table) addOwn(name string, place place) *column {
	return t.add(&column{name: name, place: place, used: true})
}

// survey reads the rows to count them, drop the columns that none has, and order the rest.
func (t *table) survey(cellLength int) error {
	err := t.rows(func(cells row) error {
		t.rowCount++
		for _, cell := range cells {
			cell.column.survey(cell, cellLength)
		}
		return nil
	})
	if err != nil {
		return err
	}
	used := slices.DeleteFunc(t.columns, func(c *column) bool { return !c.used })
	slices.SortStableFunc(used, func(a, b *column) int {
		return cmp.Or(cmp.Compare(a.group, b.group), cmp.Compare(a.place, b.place))
	})
	t.columns = nil
	for _, first := range used {
		for c := first; c != nil; c = c.continued {
			c.index = len(t.columns)
			t.columns = append(t.columns, c)
		}
	}
	return nil
}

func (c *column) survey(value cell, cellLength int) {
	c.used = true
	if value.tally != nil && value.text != "" {
		value.tally.add(value.text, value.isJSONNumber)
	}
	if !value.time.IsZero() {
		c.width = max(c.width, len(time.DateTime))
	}
	if len(value.text) > c.width {
		c.width = max(c.width, utf8.RuneCountInString(value.text))
	}
	if c.place == amongFields && c.part != "" && c.width > longTextWidth {
		c.place = longText
	}
	for _, rest := cutText(value.text, cellLength); rest != ""; _, rest = cutText(rest, cellLength) {
		if c.continued == nil {
			c.continued = &column{place: c.place, width: c.width}
		}
		c = c.continued
	}
}

// nameColumns gives each column a name that no other has, and returns a note on each
// column whose text or name is too long for a cell.
func (t *table) nameColumns(cellLength int) (notes []string) {
	taken := names{}
	for _, c := range t.columns {
		if c.part == "" && c.name != "" {
			taken.claim(c.name)
		}
	}
	own := maps.Clone(taken)
	for _, c := range t.columns {
		if c.part != "" {
			if own.has(c.name) {
				c.name = c.part + "." + c.name
			}
			c.name = taken.claim(c.name)
		}
	}
	for _, c := range t.columns {
		if c.continued != nil && c.continued.name == "" {
			for next := c.continued; next != nil; next = next.continued {
				next.name = taken.claim(c.name + " (continued)")
			}
			notes = append(notes, fmt.Sprintf("In %s, some text in the column %q is longer than a cell of Excel can hold. It goes on to the right, from the column %q.",
				t.name, c.name, c.continued.name))
		}
		if head, rest := cutText(c.name, cellLength); rest != "" {
			c.name = head
			notes = append(notes, fmt.Sprintf("In %s, the name of column %d is longer than a cell of Excel can hold. The rest of it is %q.", t.name, c.index+1, rest))
		}
	}
	return notes
}

// lines emits each row with one cell for each column, in order. Long text is spread over its columns.
func (t *table) lines(cellLength int, emit emitRow) error {
	line := make(row, len(t.columns))
	return t.rows(func(cells row) error {
		clear(line)
		for _, value := range cells {
			if value.column.continued == nil {
				line[value.column.index] = value
				continue
			}
			for c, rest := value.column, value.text; rest != ""; c = c.continued {
				if value.text, rest = cutText(rest, cellLength); rest != "" {
					value.tally = nil // no piece of a long text is a number
				}
				line[c.index] = value
			}
		}
		return emit(line)
	})
}

// names is a set of names. Like Excel, it takes no notice of case.
type names map[string]bool

func (n names) has(name string) bool { return n[strings.ToLower(name)] }

// claim adds the name, with a number after it if it is taken, and returns what it added.
func (n names) claim(name string) string {
	free := name
	for number := 2; n.has(free); number++ {
		free = fmt.Sprintf("%s (%d)", name, number)
	}
	n[strings.ToLower(free)] = true
	return free
}
