package joor

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"joorsync/internal/catalog"
)

// documentReader streams rows out of JSON that is not laid out as one row a line.
type documentReader struct {
	listSpec
	dec      *jsontext.Decoder
	source   *rowLimiter
	head     string // the start of the input, to quote in errors
	each     func(Row) error
	position int
	envelope envelope // of the last list
}

func newDocumentReader(l listSpec, source io.Reader, head []byte, each func(Row) error) *documentReader {
	d := &documentReader{listSpec: l, source: &rowLimiter{Reader: source}, head: string(head), each: each, envelope: envelope{}}
	d.dec = jsontext.NewDecoder(d.source, lenient)
	return d
}

// readValues reads rows that follow each other, as jq prints them.
func (d *documentReader) readValues() error {
	for d.dec.PeekKind() == '{' {
		if err := d.readRow(); err != nil {
			return err
		}
	}
	return d.readEnd()
}

// readLists reads an array or an envelope, or several in a row, as in a file of saved pages.
func (d *documentReader) readLists() error {
	for kind := d.dec.PeekKind(); kind == '[' || kind == '{'; kind = d.dec.PeekKind() {
		clear(d.envelope)
		found, err := d.readList(nil)
		if err != nil {
			return err
		}
		if !found {
			return Fields{d.name: d.path}.missingError(d.name, "list", []byte(d.head))
		}
	}
	return d.readEnd()
}

// readList reads the next value, whose path is names. It reports whether the value was or
// contained the list, which is a top-level array or is at one of the list's paths.
func (d *documentReader) readList(names []string) (found bool, err error) {
	here := strings.Join(names, ".")
	wanted := d.paths()
	leadsThere := slices.ContainsFunc(wanted, func(path string) bool { return strings.HasPrefix(path, here+".") })
	switch kind := d.dec.PeekKind(); {
	case kind == '[' && (names == nil || slices.Contains(wanted, here)):
		return true, d.readContainer(']', d.readRow)
	case kind == '{' && (names == nil || leadsThere):
		err = d.readContainer('}', func() error {
			name, err := d.dec.ReadToken()
			if err != nil {
				return d.readError(err)
			}
			inside, err := d.readList(append(slices.Clip(names), name.String()))
			found = found || inside
			return err
		})
		return found, err
	}
	value, err := d.readValue()
	if err != nil {
		return false, err
	}
	if here != errorsKey {
		d.envelope.add(here, value)
	} else if entries := parseEntries(value); entries != nil {
		return false, &Error{Kind: Refused, Entries: entries}
	}
	return false, nil
}

// readContainer calls read until the array or object that starts here is closed.
func (d *documentReader) readContainer(closing jsontext.Kind, read func() error) error {
	if _, err := d.dec.ReadToken(); err != nil {
		return d.readError(err)
	}
	for d.dec.PeekKind() != closing {
		if err := read(); err != nil {
			return err
		}
	}
	if _, err := d.dec.ReadToken(); err != nil {
		return d.readError(err)
	}
	return nil
}

func (d *documentReader) readRow() error {
	value, err := d.readValue()
	if err != nil {
		return err
	}
	d.position++
	if len(value) > catalog.MaxBody {
		return d.each(Row{Position: d.position, Err: errRowTooLarge})
	}
	return d.each(Row{Position: d.position, JSON: value})
}

func (d *documentReader) readValue() (jsontext.Value, error) {
	value, err := d.dec.ReadValue()
	if err != nil {
		return nil, d.readError(err)
	}
	d.source.used = 0
	return value, nil
}

func (d *documentReader) readEnd() error {
	switch _, err := d.dec.ReadToken(); {
	case err == io.EOF: //nolint:errorlint // a wrapped EOF is not a clean end
		return nil
	case err != nil:
		return d.readError(err)
	default:
		return &Error{Kind: Unexpected, Cause: fmt.Sprintf("after row %d comes something that is not a row", d.position)}
	}
}

// readError turns an error from the decoder into an *Error that says where reading stopped.
func (d *documentReader) readError(err error) *Error {
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, errRowTooLarge):
		return &Error{Kind: Unexpected, Cause: fmt.Sprintf("row %d is %s", d.position+1, errRowTooLarge)}
	case errors.Is(err, io.ErrUnexpectedEOF):
		return cutShort(fmt.Errorf("it ends after row %d, before the JSON does", d.position))
	case isSyntax:
		return &Error{Kind: Unexpected, Cause: fmt.Sprintf(
			"not valid JSON in row %d, at byte %d, so the rows after it cannot be found: %s",
			d.position+1, syntax.ByteOffset, syntax.Err)}
	default:
		return cutShort(fmt.Errorf("after row %d: %w", d.position, err))
	}
}

// rowLimiter fails once one value is over the size limit, so the decoder cannot buffer without end.
type rowLimiter struct {
	io.Reader
	used int // bytes read since the last complete value
}

func (r *rowLimiter) Read(p []byte) (int, error) {
	if r.used > catalog.MaxBody+headSize {
		return 0, errRowTooLarge
	}
	n, err := r.Reader.Read(p[:min(len(p), headSize)])
	r.used += n
	return n, err
}
