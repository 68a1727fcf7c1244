package joor

import (
	"bytes"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/zeebo/xxh3"

	"joorsync/internal/catalog"
)

// ErrNotUTF8 is the error for a row in another encoding.
var ErrNotUTF8 = errors.New("not UTF-8")

// Product parses a row of the export. With an error, it returns the fields read so far.
func (f Fields) Product(row Row) (catalog.Event, error) {
	if row.Err != nil {
		return catalog.Event{}, row.Err
	}
	product, err := catalog.ParseRow(f.renameFields(row.JSON))
	if !utf8.Valid(row.JSON) {
		err = ErrNotUTF8
	}
	return product, err
}

// renameFields renames a row's id and version_at, if the export has other names for them.
func (f Fields) renameFields(row []byte) []byte {
	if f["id"] == "id" && f["version_at"] == "version_at" {
		return row
	}
	product := members(row)
	for _, ours := range []string{"id", "version_at"} {
		if value := valueAt(row, f[ours]); value != nil {
			delete(product, f[ours])
			product[ours] = value
		}
	}
	renamed, err := json.Marshal(product, lenient)
	if product == nil || err != nil {
		return row // ParseRow will report what is wrong with it
	}
	return renamed
}

// hashID hashes a row's ID as it is written, or the whole row if it has none. For an ID at the
// top level, it does not parse the rest of the row.
func (f Fields) hashID(row []byte) uint32 {
	if strings.Contains(f["id"], ".") {
		if id := valueAt(row, f["id"]); id != nil {
			return uint32(xxh3.Hash(id))
		}
	}
	dec := jsontext.NewDecoder(bytes.NewBuffer(row), lenient)
	open, err := dec.ReadToken()
	isObject := err == nil && open.Kind() == '{'
	for isObject && dec.PeekKind() == '"' {
		name, err := dec.ReadToken()
		isID := err == nil && name.String() == f["id"]
		value, err := dec.ReadValue()
		if err != nil {
			break
		}
		if isID {
			return uint32(xxh3.Hash(value))
		}
	}
	return uint32(xxh3.Hash(row))
}
