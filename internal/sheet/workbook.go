package sheet

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"joorsync/internal/sheet/xlsx"
)

// The widths of columns, in characters.
const (
	maxWidth     = 60
	valuePadding = 2
	filterButton = 4
)

// workbook writes tables as sheets. A table that is too long or too wide for one gets several.
type workbook struct {
	file       *xlsx.Writer
	options    Options
	sheetNames names
	progress   *progress
}

func writeWorkbook(w io.Writer, o Options, tables []*table) (notes []string, err error) {
	total := 0
	for _, t := range tables {
		total += t.rowCount * len(columnsBySheet(t, o.limits.columns))
	}
	book := workbook{file: xlsx.NewWriter(w), options: o, sheetNames: names{}, progress: startProgress(o, total)}
	book.sheetNames.claim(xlsx.ReservedSheetName)
	for _, t := range tables {
		tableNotes, err := book.writeTable(t)
		if err != nil {
			return nil, err
		}
		notes = append(notes, tableNotes...)
	}
	return notes, book.file.Close()
}

// columnsBySheet divides a table's columns among sheets. Each sheet begins with those that identify a row.
func columnsBySheet(t *table, limit int) (sheets [][]*column) {
	if len(t.columns) <= limit {
		return [][]*column{t.columns}
	}
	repeated := 0
	for repeated < limit/2 && t.columns[repeated].place == identifying {
		repeated++
	}
	for others := range slices.Chunk(t.columns[repeated:], limit-repeated) {
		sheets = append(sheets, slices.Concat(t.columns[:repeated], others))
	}
	return sheets
}

func (b *workbook) writeTable(t *table) (notes []string, err error) {
	var firstSheets []string
	for _, columns := range columnsBySheet(t, b.options.limits.columns) {
		sheets, err := b.writeColumns(t, columns)
		if err != nil {
			return nil, err
		}
		if len(sheets) > 1 {
			notes = append(notes, fmt.Sprintf("The %s rows of %s are more than a sheet of Excel can hold. They go on in %s.",
				withCommas(t.rowCount), sheets[0], strings.Join(sheets[1:], ", ")))
		}
		firstSheets = append(firstSheets, sheets[0])
	}
	if len(firstSheets) > 1 {
		notes = append(notes, fmt.Sprintf("The %s columns of %s are more than a sheet of Excel can hold. They go on in %s, with the same rows in the same order.",
			withCommas(len(t.columns)), firstSheets[0], strings.Join(firstSheets[1:], ", ")))
	}
	return notes, nil
}

// writeColumns writes some columns of every row, and returns the names of the sheets that it took.
func (b *workbook) writeColumns(t *table, columns []*column) (sheets []string, err error) {
	headers := make([]xlsx.Column, len(columns))
	for i, c := range columns {
		headers[i] = xlsx.Column{Header: c.name, Width: min(maxWidth, max(c.width+valuePadding, utf8.RuneCountInString(c.name)+filterButton))}
	}
	startSheet := func() error {
		name := b.sheetNames.claim(xlsx.SheetName(t.name))
		sheets = append(sheets, name)
		return b.file.StartSheet(name, headers)
	}
	if err := startSheet(); err != nil {
		return nil, err
	}
	err = t.lines(b.options.limits.cellLength, func(line row) error {
		if b.file.Rows() == b.options.limits.rows || b.file.SheetIsHuge() {
			if err := startSheet(); err != nil {
				return err
			}
		}
		for i, c := range columns {
			b.writeCell(i, line[c.index])
		}
		defer b.progress.addRow()
		return b.file.EndRow()
	})
	return sheets, err
}

func (b *workbook) writeCell(index int, value cell) {
	if decimals, ok := value.number(); ok {
		b.file.Number(index, value.text, decimals)
	} else if value.text != "" {
		b.file.Text(index, value.text)
	} else if !value.time.IsZero() {
		b.file.Time(index, value.time.In(b.options.Zone))
	}
}

// withCommas writes 1048576 as 1,048,576.
func withCommas(count int) string {
	if count < 1000 {
		return strconv.Itoa(count)
	}
	return fmt.Sprintf("%s,%03d", withCommas(count/1000), count%1000)
}
