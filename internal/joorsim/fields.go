package joorsim

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// extraFields is what ExportStyle.Extra adds to a row.
var extraFields = []struct{ path, value string }{
	{"export_status", `"published"`},
	{"images.cdn", `"eu"`},
}

// object is a JSON object whose values are not yet decoded.
type object map[string]jsontext.Value

// row returns a product as the export carries it.
func (style ExportStyle) row(p Product) jsontext.Value {
	row := jsontext.Value(encode(p))
	if style.Extra {
		for _, field := range extraFields {
			row = editField(row, field.path, func(o object, key string) { o[key] = jsontext.Value(field.value) })
		}
	}
	for _, path := range style.Omit {
		row = removeField(row, path)
	}
	return row
}

// removeField returns a value without the field at a dotted path.
func removeField(value jsontext.Value, path string) jsontext.Value {
	// Most values lack the field, and searching for its name is far cheaper than decoding.
	if name := path[strings.LastIndex(path, ".")+1:]; !bytes.Contains(value, []byte(name)) {
		return value
	}
	return editField(value, path, func(o object, key string) { delete(o, key) })
}

// countField counts the objects that have the field at a dotted path, and those that lack it.
func countField(value jsontext.Value, path string) (have, lack int) {
	editField(value, path, func(o object, key string) {
		if _, ok := o[key]; ok {
			have++
		} else {
			lack++
		}
	})
	return have, lack
}

// editField follows a dotted path, through every entry of each list on the way.
// It calls edit on each object that the path's last key belongs in, and returns
// the edited copy. What is neither a list nor an object stays as it is.
func editField(value jsontext.Value, path string, edit func(o object, key string)) jsontext.Value {
	switch value.Kind() {
	case '[':
		list := decode[[]jsontext.Value](value)
		for i, item := range list {
			list[i] = editField(item, path, edit)
		}
		return encode(list)
	case '{':
		o := decode[object](value)
		if key, rest, nested := strings.Cut(path, "."); !nested {
			edit(o, key)
		} else if inner, ok := o[key]; ok {
			o[key] = editField(inner, rest, edit)
		}
		return encode(o, json.Deterministic(true))
	default:
		return value
	}
}

// pathInPart turns a path from the top of a row into an index of Parts and a
// path inside that part. The inner path is empty if the path is a whole list.
func pathInPart(path string) (part int, inner string) {
	key, rest, _ := strings.Cut(path, ".")
	if part := slices.Index(Parts[:], key); part > 0 {
		return part, rest
	}
	return 0, path
}

// encode marshals one of this package's own types, which cannot fail.
func encode[T any](value T, opts ...json.Options) []byte {
	data, err := json.Marshal(value, opts...)
	if err != nil {
		panic(err)
	}
	return data
}

// decode unmarshals JSON that this package or PostgreSQL wrote, which cannot fail.
func decode[T any](data []byte) (value T) {
	if err := json.Unmarshal(data, &value); err != nil {
		panic(err)
	}
	return value
}
