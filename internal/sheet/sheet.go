// Package sheet writes products and changes as a workbook or a CSV file, for people who work
// in Excel. It takes JSON of any shape, and names no key inside JOOR's lists.
//
// Columns are known only once all the input has been seen. So the input goes to a temporary
// file, which is read once to survey the columns and again to write the rows.
package sheet

import (
	"context"
	"fmt"
	"io"
	"iter"
	"time"

	"joorsync/internal/catalog"
	"joorsync/internal/sheet/xlsx"
)

// Format is a kind of file, named by its extension.
type Format string

// The formats.
const (
	XLSX Format = ".xlsx"
	CSV  Format = ".csv"
)

// Product is a product as the mirror holds it.
type Product struct {
	Account, ProductID string
	Name               string // shown beside each entry of a list, so that its row can be recognised
	VersionAt          time.Time
	DeletedAt          time.Time                // zero for a live product
	Parts              [catalog.NumParts][]byte // JSON: core is an object, and the others are lists
}

// Change is one changed entry of a product, and makes one row.
type Change struct {
	Seq                            int64
	ChangedAt                      time.Time
	Account, ProductID, Name, Part string
	Kind, Field, Where             string // such as "changed", "wholesale_value" and "Camel, EUR"
	Before, After                  []byte // JSON of any shape, or nil
	Source, SourceID               string
}

// Options says how to write a file.
type Options struct {
	Format Format
	Zone   *time.Location // the zone that times are shown in; nil means UTC

	// Progress may be nil. It is called only after the input has ended: with 0 before the
	// first row, now and then after that, and after the last row.
	Progress func(rowsWritten, rowsInAll int)

	limits limits // tests lower them
}

// limits is the most that Excel can hold.
type limits struct {
	rows, columns int // in a sheet; the header is one of the rows
	cellLength    int // in UTF-16 units
}

// WriteProducts writes the products in the order given. It reads the sequence once, and keeps none
// of its slices. The notes are sentences for the user: each limit of Excel that was met, and where
// the rest went. After an error, whatever was written to w must be thrown away.
func WriteProducts(ctx context.Context, w io.Writer, o Options, products iter.Seq2[Product, error]) (notes []string, err error) {
	layout := newProductLayout()
	return write(ctx, w, o, products, layout.learn, layout.tables)
}

// WriteChanges writes a row for each change. In all else it is like WriteProducts.
func WriteChanges(ctx context.Context, w io.Writer, o Options, changes iter.Seq2[Change, error]) (notes []string, err error) {
	return write(ctx, w, o, changes, func(Change) error { return nil }, changeTables)
}

// write shows each item to learn. It then asks makeTables for the sheets of a workbook, or for
// the one table of a CSV file.
func write[T any](ctx context.Context, w io.Writer, o Options, items iter.Seq2[T, error],
	learn func(T) error, makeTables func(Options, *spool[T]) []*table,
) ([]string, error) {
	o = o.withDefaults()
	writeFile, ok := map[Format]func(io.Writer, Options, []*table) ([]string, error){XLSX: writeWorkbook, CSV: writeCSV}[o.Format]
	if !ok {
		return nil, fmt.Errorf("cannot write a spreadsheet as %q: use %s or %s", o.Format, XLSX, CSV)
	}
	spool, err := newSpool[T](ctx)
	if err != nil {
		return nil, err
	}
	defer spool.close()
	if err := spool.fill(items, learn); err != nil {
		return nil, err
	}
	var notes []string
	tables := makeTables(o, spool)
	for _, table := range tables {
		if err := table.survey(o.limits.cellLength); err != nil {
			return nil, err
		}
		notes = append(notes, table.nameColumns(o.limits.cellLength)...)
	}
	fileNotes, err := writeFile(w, o, tables)
	if err != nil {
		return nil, err
	}
	return append(notes, fileNotes...), nil
}

func (o Options) withDefaults() Options {
	if o.Zone == nil {
		o.Zone = time.UTC
	}
	if o.Progress == nil {
		o.Progress = func(int, int) {}
	}
	if o.limits == (limits{}) {
		o.limits = limits{xlsx.MaxRows, xlsx.MaxColumns, xlsx.MaxCellLength}
	}
	if o.Format == CSV {
		o.limits.cellLength -= len(formulaGuard)
	}
	return o
}

// progress counts the rows that were written, and reports every thousandth and the last.
type progress struct {
	written, total int
	report         func(written, total int)
}

func startProgress(o Options, total int) *progress {
	o.Progress(0, total)
	return &progress{total: total, report: o.Progress}
}

func (p *progress) addRow() {
	if p.written++; p.written%1000 == 0 || p.written == p.total {
		p.report(p.written, p.total)
	}
}
