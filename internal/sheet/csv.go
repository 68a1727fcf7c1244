package sheet

import (
	"bufio"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

const (
	byteOrderMark = "\uFEFF" // tells Excel that the file is UTF-8
	formulaGuard  = "'"      // goes before text that Excel would run as a formula

	csvTypesNote = "When Excel opens a CSV file it guesses each cell's type: 007 becomes 7, 3-4 a date and a barcode 2E+12. " +
		"The file itself has them right. To keep them so in Excel, write an .xlsx file."
)

// writeCSV writes the only table. It does not use encoding/csv, which drops a carriage return
// inside a value when lines end in CRLF.
func writeCSV(w io.Writer, o Options, tables []*table) (notes []string, err error) {
	t := tables[0]
	progress := startProgress(o, t.rowCount)
	file := csvFile{Writer: bufio.NewWriterSize(w, 64<<10), zone: o.Zone}
	header := make(row, len(t.columns))
	for i, column := range t.columns {
		header[i] = column.text(column.name)
	}
	_, _ = file.WriteString(byteOrderMark)
	if err := file.writeLine(header); err != nil {
		return nil, err
	}
	err = t.lines(o.limits.cellLength, func(line row) error {
		defer progress.addRow()
		return file.writeLine(line)
	})
	if err != nil {
		return nil, err
	}
	if t.rowCount+1 > o.limits.rows {
		notes = append(notes, csvLimitNote(t.rowCount+1, o.limits.rows, "rows"))
	}
	if len(t.columns) > o.limits.columns {
		notes = append(notes, csvLimitNote(len(t.columns), o.limits.columns, "columns"))
	}
	if file.guarded {
		notes = append(notes, "Text that Excel would run as a formula, such as =1+1 or -10%, has an apostrophe (') put before it.")
	}
	return append(notes, csvTypesNote), file.Flush()
}

func csvLimitNote(count, limit int, what string) string {
	return fmt.Sprintf("The file has all %s %s, but Excel opens only the first %s. An .xlsx file would go on in further sheets.",
		withCommas(count), what, withCommas(limit))
}

// csvFile writes lines. Its bufio.Writer remembers the first error, so only a line's last write is checked.
type csvFile struct {
	*bufio.Writer
	zone    *time.Location
	guarded bool // some text was given a formulaGuard
}

func (f *csvFile) writeLine(line row) error {
	for i, value := range line {
		if i > 0 {
			_ = f.WriteByte(',')
		}
		_, _ = f.WriteString(f.field(value))
	}
	_, err := f.WriteString("\r\n")
	return err
}

func (f *csvFile) field(value cell) string {
	if !value.time.IsZero() {
		return value.time.In(f.zone).Format(time.DateTime)
	}
	if _, isNumber := value.number(); isNumber || value.text == "" {
		return value.text
	}
	text := strings.ToValidUTF8(value.text, "\uFFFD")
	if looksLikeFormula(text) {
		text, f.guarded = formulaGuard+text, true
	}
	if strings.ContainsAny(text, ";\r\n") && innerFormula.MatchString(text) {
		text, f.guarded = guardInnerFormulas(text), true
	}
	return quoteIfAny(text, ",;\"\t\r\n")
}

// innerFormula finds a formula in the middle of a text. Where Excel expects semicolons it does not see our
// quotes, and begins a cell after each semicolon and line break. A dash that only marks an item in a list is left alone.
var innerFormula = regexp.MustCompile(`[;\r\n][ \t"]*([=＝]|[-+@＋－＠][^;\r\n]*[(|!])`)

func guardInnerFormulas(text string) string {
	return innerFormula.ReplaceAllStringFunc(text, func(found string) string { return found[:1] + formulaGuard + found[1:] })
}

// looksLikeFormula also looks past leading spaces, which an import may trim, and knows the
// full-width signs that Excel accepts in East Asia.
func looksLikeFormula(text string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }))
	return strings.ContainsRune("=+-@＝＋－＠", first) || strings.ContainsAny(text[:1], "\t\r\n")
}
