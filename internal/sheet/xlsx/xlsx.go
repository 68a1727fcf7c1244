// Package xlsx streams a workbook in Office Open XML. It holds one row in memory and has no
// way to write a formula. Every sheet has a bold, frozen header with a filter.
//
// It is used in place of excelize, which builds the whole zip file in memory and cuts long text
// without an error.
package xlsx

import (
	"archive/zip"
	"bufio"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/klauspost/compress/flate"
)

// Excel's limits. The caller must keep to them.
const (
	MaxRows       = 1 << 20
	MaxColumns    = 1 << 14
	MaxCellLength = 1<<15 - 1 // in UTF-16 units
	MaxDigits     = 15        // that a number keeps
)

// Column is a column of a sheet.
type Column struct {
	Header string
	Width  int // in characters
}

// Writer writes sheets one after another, and each from top to bottom. Write a row's cells
// from left to right, leave out the blank ones, and then call EndRow.
type Writer struct {
	zip    *zip.Writer
	sheets []sheet

	// The sheet that is being written.
	out       *bufio.Writer // remembers its first error, so not every write is checked
	letters   []string      // of each column
	size      int64         // of its rows as XML
	rowNumber string        // of the next row
	cells     []byte        // of the next row, as XML
}

type sheet struct {
	name          string
	rows, columns int
}

// NewWriter begins a workbook, which needs at least one sheet.
func NewWriter(w io.Writer) *Writer {
	archive := zip.NewWriter(w)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, 3) })
	return &Writer{zip: archive}
}

// StartSheet ends the sheet before, if any, and writes the header of a new one. The name must
// come from SheetName, and differ from the others in more than case.
func (w *Writer) StartSheet(name string, columns []Column) error {
	if err := w.endSheet(); err != nil {
		return err
	}
	w.sheets = append(w.sheets, sheet{name: name, columns: len(columns)})
	file, err := w.create("xl/" + sheetPath(len(w.sheets)))
	if err != nil {
		return err
	}
	w.out, w.size, w.rowNumber, w.letters = bufio.NewWriterSize(file, 64<<10), 0, "1", nil
	fmt.Fprint(w.out, sheetStart)
	for i, column := range columns {
		w.letters = append(w.letters, columnLetters(i))
		fmt.Fprintf(w.out, `<col min="%d" max="%[1]d" width="%d" customWidth="1"/>`, i+1, column.Width)
		w.text(i, headerStyle, column.Header)
	}
	fmt.Fprint(w.out, `</cols><sheetData>`)
	return w.EndRow()
}

// Rows is the number of rows in the sheet so far, with its header.
func (w *Writer) Rows() int { return w.sheets[len(w.sheets)-1].rows }

// SheetIsHuge reports whether the sheet's XML is near 4 GiB. Past that a zip file needs
// an extension, which not every reader of workbooks accepts.
func (w *Writer) SheetIsHuge() bool { return w.size > 3<<30 }

// Text writes a cell that stays text, even if someone edits it.
func (w *Writer) Text(column int, text string) { w.text(column, textStyle, text) }

func (w *Writer) text(column, style int, text string) {
	w.startCell(column, style)
	if hasOuterSpace(text) {
		w.cells = append(w.cells, ` t="inlineStr"><is><t xml:space="preserve">`...)
	} else {
		w.cells = append(w.cells, ` t="inlineStr"><is><t>`...)
	}
	w.cells = append(appendEscaped(w.cells, text), `</t></is></c>`...)
}

// Number writes a number that is given in plain digits, and shows it with up to MaxDigits decimals.
func (w *Writer) Number(column int, digits string, decimals int) {
	w.numeric(column, firstNumberStyle+decimals, digits)
}

// Time writes the date and time that a clock shows in the time's own zone. One that
// Excel's calendar lacks is written as text.
func (w *Writer) Time(column int, at time.Time) {
	const secondsInDay, daysBefore1970 = 24 * 60 * 60, 25569
	if at.Year() <= 1900 || at.Year() > 9999 {
		w.Text(column, at.Format(time.DateTime))
		return
	}
	_, offset := at.Zone()
	// Excel rounds a time to the second that it shows, where a clock cuts the fraction off.
	days := daysBefore1970 + float64(at.Unix()+int64(offset))/secondsInDay
	w.numeric(column, timeStyle, strconv.FormatFloat(days, 'f', -1, 64))
}

func (w *Writer) numeric(column, style int, digits string) {
	w.startCell(column, style)
	w.cells = append(append(append(w.cells, `><v>`...), digits...), `</v></c>`...)
}

func (w *Writer) startCell(column, style int) {
	w.cells = append(append(append(w.cells, `<c r="`...), w.letters[column]...), w.rowNumber...)
	w.cells = append(strconv.AppendInt(append(w.cells, `" s="`...), int64(style), 10), '"')
}

// EndRow writes the row, and begins the next.
func (w *Writer) EndRow() error {
	start, _ := w.out.WriteString(`<row r="` + w.rowNumber + `">`)
	rest, err := w.out.Write(append(w.cells, `</row>`...))
	w.size += int64(start + rest)
	w.sheets[len(w.sheets)-1].rows++
	w.cells, w.rowNumber = w.cells[:0], strconv.Itoa(w.Rows()+1)
	return err
}

func (w *Writer) endSheet() error {
	if len(w.sheets) == 0 {
		return nil
	}
	fmt.Fprintf(w.out, sheetEnd, w.letters[len(w.letters)-1], w.Rows())
	return w.out.Flush()
}

// Close finishes the workbook. It does not close the underlying writer.
func (w *Writer) Close() error {
	if err := w.endSheet(); err != nil {
		return err
	}
	for _, part := range workbookParts(w.sheets) {
		file, err := w.create(part.path)
		if err != nil {
			return err
		}
		if _, err := io.WriteString(file, part.xml); err != nil {
			return err
		}
	}
	return w.zip.Close()
}

// create begins an XML file in the zip file.
func (w *Writer) create(path string) (io.Writer, error) {
	file, err := w.zip.Create(path)
	if err != nil {
		return nil, err
	}
	_, err = io.WriteString(file, `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>`+"\n")
	return file, err
}

// columnLetters names the columns from 0: A to Z, then AA.
func columnLetters(index int) string {
	letter := string(rune('A' + index%26))
	if index < 26 {
		return letter
	}
	return columnLetters(index/26-1) + letter
}
