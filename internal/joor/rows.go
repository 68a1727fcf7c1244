package joor

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"joorsync/internal/catalog"
)

// headSize is how many bytes of a list are examined to detect its format.
const headSize = 64 << 10

// Row is one entry of a list.
type Row struct {
	Page     int    // the page number, in an export
	Position int    // from 1; in JSON Lines, the line
	JSON     []byte // unchecked, and valid only until the next row
	Err      error  // set in place of JSON if this row alone cannot be read
}

// multilineObject matches objects that are indented, or whose lines end in CR alone.
var multilineObject = regexp.MustCompile(`^\{(\r?\n|[^\r\n]*\r+[^\r\n])`)

var errRowTooLarge = fmt.Errorf("over the limit of %d MiB for one row", catalog.MaxBody>>20)

// listSpec describes a kind of list in JOOR's replies.
type listSpec struct {
	name       string   // its name in JOOR_FIELDS
	path       string   // to the array, within an envelope
	rowMembers []string // members that a row has and an envelope lacks
	otherPaths []string // more paths at which to look for the array
}

// paths returns the paths at which to look for the list.
func (l listSpec) paths() []string {
	return append([]string{l.path, dataKey + "." + l.path}, l.otherPaths...)
}

func (f Fields) productList() listSpec {
	return listSpec{name: "products", path: f["products"], rowMembers: []string{"version_at", firstName(f["version_at"])}}
}

func (f Fields) attemptList() listSpec {
	return listSpec{name: "deliveries", path: f["deliveries"], rowMembers: []string{firstName(f["delivery_id"])}}
}

// read streams the rows of a JSON array, an envelope or JSON Lines, gzipped or not, in UTF-8 or,
// after a byte order mark, UTF-16. It holds one row in memory, and returns the envelope's other
// members.
//
// An error from each is returned unchanged. Any other is an *Error: the input broke off
// (CutShort), carries JOOR's errors, or is an array with a syntax error that hides the next row. A
// malformed line of JSON Lines is passed to each like any other row.
func (l listSpec) read(r io.Reader, each func(Row) error) (envelope, error) {
	r, err := gunzip(r)
	if err != nil {
		return nil, cutShort(err)
	}
	source := bufio.NewReaderSize(decodeText(r), headSize)
	head, err := source.Peek(headSize)
	if err != nil && err != io.EOF { //nolint:errorlint // Peek returns io.EOF itself
		return nil, cutShort(err)
	}
	head = bytes.TrimSpace(head)
	switch {
	case len(head) == 0:
		return nil, readLines(source, each)
	case bytes.IndexByte(head[:min(len(head), 16)], 0) >= 0: // a NUL byte: binary data, UTF-16 or UTF-32
	case head[0] == '[' || l.isEnvelope(head, err != nil):
		d := newDocumentReader(l, source, head, each)
		return d.envelope, d.readLists()
	case multilineObject.Match(head):
		return nil, newDocumentReader(l, source, head, each).readValues()
	case head[0] == '{' || bytes.Contains(head, []byte("\n{\"")):
		return nil, readLines(source, each)
	}
	return nil, notJSONError(head)
}

// notJSONError returns an error that says what the input seems to be instead of JSON.
func notJSONError(head []byte) *Error {
	failure := &Error{Kind: Unexpected}
	switch kind, _, _ := strings.Cut(http.DetectContentType(head), ";"); {
	case kind == "application/zip":
		failure.Cause = "a zip archive or an Excel workbook, not JSON"
	case len(head) > 1 && bytes.ContainsAny(head[:2], "[{") && bytes.IndexByte(head, 0) >= 0:
		failure.Cause = "UTF-16 without a byte order mark, or UTF-32, not UTF-8"
	case kind == "text/plain":
		failure.Cause, failure.Quote = "text such as CSV, not JSON", string(head[:min(len(head), 100)])
	case strings.HasPrefix(kind, "text/"):
		failure.Cause, failure.Quote = kind+", not JSON", string(head)
	default:
		failure.Cause = "binary data (" + kind + "), not JSON"
	}
	return failure
}

// isEnvelope reports whether head starts an envelope and not a row. If the whole input is one
// object that is not a row, it counts as an envelope, so that the error quotes it.
func (l listSpec) isEnvelope(head []byte, isWholeInput bool) bool {
	dec := jsontext.NewDecoder(bytes.NewBuffer(head), lenient)
	if open, err := dec.ReadToken(); err != nil || open.Kind() != '{' {
		return false
	}
	enveloped := false
	for dec.PeekKind() == '"' {
		name, err := dec.ReadToken()
		if err != nil {
			break
		}
		if slices.Contains(l.rowMembers, name.String()) {
			return false
		}
		enveloped = enveloped || slices.Contains([]string{firstName(l.path), dataKey, errorsKey}, name.String())
		if dec.SkipValue() != nil {
			break
		}
	}
	return enveloped || (isWholeInput && jsontext.Value(head).IsValid(lenient))
}

func gunzip(r io.Reader) (io.Reader, error) {
	buffered := bufio.NewReaderSize(r, headSize)
	magic, err := buffered.Peek(2)
	switch {
	case string(magic) == "\x1f\x8b":
		return gzip.NewReader(buffered)
	case err == io.EOF:
		return buffered, nil
	default:
		return buffered, err
	}
}

func decodeText(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

func readLines(source *bufio.Reader, each func(Row) error) error {
	var line []byte
	for position := 1; ; position++ {
		var err error
		line, err = readLine(source, line[:0])
		last := err == io.EOF //nolint:errorlint // ReadSlice returns io.EOF itself
		row := Row{Position: position, JSON: bytes.TrimSpace(line)}
		switch {
		case err != nil && !last:
			return cutShort(fmt.Errorf("in line %d: %w", position, err))
		case len(row.JSON) > catalog.MaxBody:
			row.JSON, row.Err = nil, errRowTooLarge
		case last && isUnfinished(row.JSON):
			return cutShort(fmt.Errorf("line %d is unfinished", position))
		}
		if len(row.JSON) > 0 || row.Err != nil {
			if err := each(row); err != nil {
				return err
			}
		}
		if last {
			return nil
		}
	}
}

// readLine appends one line to buf, but stops keeping it once it is too large.
func readLine(source *bufio.Reader, buf []byte) ([]byte, error) {
	for {
		piece, err := source.ReadSlice('\n')
		if len(buf) <= catalog.MaxBody+headSize {
			buf = append(buf, piece...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return buf, err
		}
	}
}

func isUnfinished(line []byte) bool {
	_, err := jsontext.NewDecoder(bytes.NewBuffer(line), lenient).ReadValue()
	return errors.Is(err, io.ErrUnexpectedEOF)
}
