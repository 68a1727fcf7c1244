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

// documents streams rows out of JSON that is not laid out as one row a line.
type documents struct {
	list
	dec      *jsontext.Decoder
	source   *rationed
	head     string // for quoting
	each     func(Row) error
	position int
	beside   envelope // of the last list
}

func newDocuments(l list, source io.Reader, head []byte, each func(Row) error) *documents {
	d := &documents{list: l, source: &rationed{Reader: source}, head: string(head), each: each, beside: envelope{}}
	d.dec = jsontext.NewDecoder(d.source, lenient)
	return d
}

// readValues reads rows that follow each other, as jq prints them.
func (d *documents) readValues() error {
	for d.dec.PeekKind() == '{' {
		if err := d.readRow(); err != nil {
			return err
		}
	}
	return d.readEnd()
}

// readLists reads an array or an envelope, or several: pages saved into one file.
func (d *documents) readLists() error {
	for kind := d.dec.PeekKind(); kind == '[' || kind == '{'; kind = d.dec.PeekKind() {
		clear(d.beside)
		found, err := d.readList(nil)
		if err != nil {
			return err
		}
		if !found {
			return Fields{d.name: d.path}.lacks(d.name, "list", []byte(d.head))
		}
	}
	return d.readEnd()
}

// readList reads the value that the names lead to, and reports whether it
// held the list: at the top, or at one of its places.
func (d *documents) readList(names []string) (found bool, err error) {
	here := strings.Join(names, ".")
	wanted := d.places()
	leadsThere := slices.ContainsFunc(wanted, func(path string) bool { return strings.HasPrefix(path, here+".") })
	switch kind := d.dec.PeekKind(); {
	case kind == '[' && (names == nil || slices.Contains(wanted, here)):
		return true, d.within(']', d.readRow)
	case kind == '{' && (names == nil || leadsThere):
		err = d.within('}', func() error {
			name, err := d.dec.ReadToken()
			if err != nil {
				return d.broken(err)
			}
			inside, err := d.readList(append(slices.Clip(names), name.String()))
			found = found || inside
			return err
		})
		return found, err
	}
	value, err := d.readValue()
	if err == nil && here != errorsKey {
		d.beside.add(here, value)
	} else if err == nil {
		if entries := parseEntries(value); entries != nil {
			err = &Error{Kind: Refused, Entries: entries}
		}
	}
	return false, err
}

// places are the paths at which the list may stand.
func (l list) places() []string { return append([]string{l.path, dataKey + "." + l.path}, l.alsoAt...) }

// within calls read until the array or object that starts here is closed.
func (d *documents) within(closing jsontext.Kind, read func() error) error {
	if _, err := d.dec.ReadToken(); err != nil {
		return d.broken(err)
	}
	for d.dec.PeekKind() != closing {
		if err := read(); err != nil {
			return err
		}
	}
	if _, err := d.dec.ReadToken(); err != nil {
		return d.broken(err)
	}
	return nil
}

func (d *documents) readRow() error {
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

func (d *documents) readValue() (jsontext.Value, error) {
	value, err := d.dec.ReadValue()
	if err != nil {
		return nil, d.broken(err)
	}
	d.source.used = 0
	return value, nil
}

func (d *documents) readEnd() error {
	switch _, err := d.dec.ReadToken(); {
	case err == io.EOF: //nolint:errorlint // a wrapped one would not be a clean end
		return nil
	case err != nil:
		return d.broken(err)
	default:
		return &Error{Kind: Unexpected, Cause: fmt.Sprintf("after row %d comes something that is not a row", d.position)}
	}
}

// broken explains why nothing more can be read.
func (d *documents) broken(err error) *Error {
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

// rationed stops the decoder from buffering a row that has no end.
type rationed struct {
	io.Reader
	used int // since the last value
}

func (r *rationed) Read(p []byte) (int, error) {
	if r.used > catalog.MaxBody+headSize {
		return 0, errRowTooLarge
	}
	n, err := r.Reader.Read(p[:min(len(p), headSize)])
	r.used += n
	return n, err
}
