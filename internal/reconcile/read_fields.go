package reconcile

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"joorsync/internal/catalog"
)

// Field counts the values found at one path in some products, and has a Field
// for each key below it. The entries of a list share one path, so
// prices.currency is the currency of every price. A nil Field has counted nothing.
type Field struct {
	Present int               `json:"present,omitzero"` // how often it was there
	Filled  int               `json:"filled,omitzero"`  // how often it was not null, "", [] or {}
	Objects int               `json:"objects,omitzero"` // the objects in its values
	Fields  map[string]*Field `json:"fields,omitzero"`
}

// maxNames limits the fields of one object, and maxFields those of a whole export,
// since an object whose keys are IDs has any number. A field over the limit counts
// as not carried, so it is never removed from the mirror.
const (
	maxNames  = 250
	maxFields = 5000
)

// Survey counts the fields of rows. The zero value is ready to use.
type Survey struct {
	Root Field

	size int
	dec  jsontext.Decoder
	name []byte
}

// Add counts one row.
func (s *Survey) Add(row catalog.Event) {
	for part := range row.Named.All() {
		field := &s.Root
		if part != catalog.Core {
			field = s.ensureChild(field, []byte(part.String()))
		}
		s.add(field, row.Content[part].JSON)
	}
}

// Merge adds the counts of another survey.
func (s *Survey) Merge(other *Field) { s.merge(&s.Root, other) }

func (s *Survey) merge(into, from *Field) {
	if from == nil {
		return
	}
	into.Present, into.Filled, into.Objects = into.Present+from.Present, into.Filled+from.Filled, into.Objects+from.Objects
	for name, field := range from.Fields {
		s.merge(s.ensureChild(into, []byte(name)), field)
	}
}

func (s *Survey) ensureChild(parent *Field, name []byte) *Field {
	field := parent.Fields[string(name)]
	if field != nil {
		return field
	}
	field = &Field{}
	isList := parent == &s.Root && catalog.PartOfSubject(string(name)) != catalog.WholeProduct
	if isList || (len(parent.Fields) < maxNames && s.size < maxFields) {
		if parent.Fields == nil {
			parent.Fields = map[string]*Field{}
		}
		parent.Fields[string(name)] = field
		s.size++
	}
	return field
}

// add counts one value. It must be canonical JSON, so the decoder's errors can be ignored.
func (s *Survey) add(field *Field, value []byte) {
	s.dec.Reset(bytes.NewBuffer(value), jsontext.AllowDuplicateNames(true))
	s.count(field)
}

func (s *Survey) count(field *Field) {
	if field.Present++; s.read(field) {
		field.Filled++
	}
}

// read counts what is inside the next value, and reports whether that holds anything.
func (s *Survey) read(field *Field) (filled bool) {
	switch s.dec.PeekKind() {
	case '{':
		field.Objects++
		for _, _ = s.dec.ReadToken(); s.dec.PeekKind() == '"'; filled = true {
			quoted, _ := s.dec.ReadValue()
			s.name, _ = jsontext.AppendUnquote(s.name[:0], quoted)
			s.count(s.ensureChild(field, s.name))
		}
	case '[':
		for _, _ = s.dec.ReadToken(); s.dec.PeekKind() != ']' && s.dec.PeekKind() != 0; filled = true {
			s.read(field)
		}
	default:
		value, _ := s.dec.ReadValue()
		return !isBlank(value)
	}
	_, _ = s.dec.ReadToken()
	return filled
}

// fieldsOf counts the fields of one value.
func fieldsOf(value []byte) *Field {
	var s Survey
	s.add(&s.Root, value)
	return &s.Root
}

func isBlank(value []byte) bool {
	switch string(value) {
	case `null`, `""`, `[]`, `{}`:
		return true
	}
	return false
}

var noField Field

// child returns the named field below f. It is never nil.
func (f *Field) child(name string) *Field {
	if f == nil || f.Fields[name] == nil {
		return &noField
	}
	return f.Fields[name]
}

// isCarried reports whether some row has content there. A field that is null in
// every row may be a column that the export never fills.
func (f *Field) isCarried() bool { return f.Filled > 0 }

// alwaysHas reports whether every object at f has content under the name.
func (f *Field) alwaysHas(name string) bool {
	return f != nil && f.child(name).Filled >= max(1, f.Objects)
}
