package joorsim

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/zeebo/xxh3"
)

// content is a product as JSON, split into the mirror's columns.
type content struct {
	version int64 // Unix microseconds
	parts   [len(Parts)]jsontext.Value
}

func (p Product) content() content { return splitRow(encode(p), p.VersionAt) }

func splitRow(row jsontext.Value, version time.Time) content {
	core := decode[object](row)
	c := content{version: version.UnixMicro()}
	for i, key := range Parts[1:] {
		c.parts[1+i] = jsontext.Value("[]")
		if list, ok := core[key]; ok {
			c.parts[1+i] = list
		}
		delete(core, key)
	}
	delete(core, "id")
	delete(core, "version_at")
	c.parts[0] = encode(core)
	return c
}

// without removes the fields at dotted paths. A list that is removed whole becomes empty.
func (c content) without(paths ...string) content {
	for _, path := range paths {
		if part, inner := pathInPart(path); inner == "" {
			c.parts[part] = jsontext.Value("[]")
		} else {
			c.parts[part] = removeField(c.parts[part], inner)
		}
	}
	return c
}

// withoutExtras removes the fields that ExportStyle.Extra adds.
func (c content) withoutExtras() content {
	for _, field := range extraFields {
		c = c.without(field.path)
	}
	return c
}

func (c content) fingerprint() Fingerprint {
	f := Fingerprint{Version: c.version}
	for i, part := range c.parts {
		f.Parts[i] = hash(part)
	}
	return f
}

func (p Product) fingerprint() Fingerprint { return p.content().fingerprint() }

var emptyList = hash([]byte("[]"))

func hash(value jsontext.Value) uint64 {
	value = value.Clone()    // Canonicalize works in place
	_ = value.Canonicalize() // invalid JSON stays as it is, so it matches no product
	return xxh3.Hash(value)
}
