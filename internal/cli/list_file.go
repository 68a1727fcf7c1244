package cli

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"joorsync/internal/reconcile"
	"joorsync/internal/sheet"
)

// outputFile is the path that --output gives. Its ending is the format.
type outputFile string

const jsonLines = ".jsonl"

func (f *outputFile) UnmarshalText(text []byte) error {
	if *f = outputFile(text); !slices.Contains([]sheet.Format{sheet.XLSX, sheet.CSV, jsonLines}, f.format()) {
		return fmt.Errorf("%q must end in .xlsx, .csv or .jsonl", text)
	}
	return nil
}

func (f outputFile) format() sheet.Format {
	return sheet.Format(strings.ToLower(filepath.Ext(string(f))))
}

// replace writes a file beside the path and then renames it, so that a failure leaves what was there.
func (f outputFile) replace(write func(io.Writer) error) error {
	path := string(f)
	partial := filepath.Join(filepath.Dir(path), ".joorsync-"+rand.Text())
	mode := fs.FileMode(0o666)
	if old, err := os.Stat(path); err == nil {
		mode = old.Mode().Perm()
	}
	file, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return fmt.Errorf("write %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(partial)
	buffered := bufio.NewWriterSize(file, 1<<16)
	if err = write(buffered); err == nil {
		err = buffered.Flush()
	}
	if err = cmp.Or(err, file.Close()); err == nil {
		err = os.Rename(partial, path)
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return nil
}

// sheetWriter writes items as a workbook or a CSV file, and returns what the user should know of it.
type sheetWriter[T any] func(context.Context, io.Writer, sheet.Options, iter.Seq2[T, error]) (notes []string, _ error)

// write writes the list to a file, and shows its progress. limit is the most items that it has, or 0.
func (l list[T]) write(ctx context.Context, file outputFile, limit int) error {
	total, err := l.length(ctx)
	if err != nil {
		return err
	} else if limit > 0 {
		total = min(total, limit)
	}
	meter, count := newMeter(), 0
	counted := func(yield func(T, error) bool) {
		for item, err := range l.items {
			count++
			if meter.showIfDue(reconcile.Progress{Step: "Reading " + l.noun, Done: count, Total: total}); !yield(item, err) {
				return
			}
		}
	}
	var notes []string
	err = file.replace(func(w io.Writer) (err error) {
		if file.format() == jsonLines {
			return encodeEach(jsontext.NewEncoder(w), counted)
		}
		notes, err = l.sheet(ctx, w, sheet.Options{Format: file.format(), Zone: time.Local, Progress: func(done, total int) {
			meter.showIfDue(reconcile.Progress{Step: "Writing rows", Done: done, Total: total})
		}}, counted)
		return err
	})
	if meter.clear(); err != nil {
		return err
	}
	printf("Wrote %s (%s: %d).\n", file, l.noun, count)
	for _, note := range notes {
		notef("%s\n", note)
	}
	return nil
}

// asRows turns each item into any number of a sheet's rows.
func asRows[T, Row any](items iter.Seq2[T, error], rowsOf func(T) []Row) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		for item, err := range items {
			if err != nil {
				yield(*new(Row), err)
				return
			}
			for _, row := range rowsOf(item) {
				if !yield(row, nil) {
					return
				}
			}
		}
	}
}
