// Package destination holds the rules for keeping an HTTP endpoint in step with the mirror: what its
// definition says, which change it is due, what to send for that, and what to believe of the reply.
// It does no I/O. Package sender makes the calls, and package publish runs the whole.
package destination

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"joorsync/internal/catalog"
	"joorsync/internal/catalog/diff"
	"joorsync/internal/catalog/label"
)

// Content is the JSON of each part of a product. A part that is nil is empty.
type Content [catalog.NumParts][]byte

// Product is a product as it was at one revision.
type Product struct {
	Account, ID string
	Content     Content
}

// Type says what a change does to the destination's copy of a product.
type Type string

// The types.
const (
	Created Type = "product.created"
	Updated Type = "product.updated"
	Deleted Type = "product.deleted"
)

// Change is what a destination is told about one product.
type Change struct {
	Type Type
	At   time.Time // when the mirror changed
	Product
	Seq    int64         // rises for each product
	Parts  catalog.Parts // those that may differ from the destination's copy
	Before Content       // what the destination last acknowledged; nothing for Created
}

// JSON is the default body of a request, and the input of a mapping. The parts are
// copied as they are, so no digit of a number is lost.
func (c Change) JSON() []byte {
	out := make([]byte, 0, 512+c.Content.Size()+c.Before.Size())
	out = appendText(append(out, `{"type":`...), string(c.Type))
	out = appendText(append(out, `,"timestamp":`...), c.At.UTC().Format(time.RFC3339Nano))
	out = appendText(append(out, `,"data":{"account":`...), c.Account)
	out = appendText(append(out, `,"product_id":`...), c.ID)
	out = strconv.AppendInt(append(out, `,"seq":`...), c.Seq, 10)
	out = append(out, `,"parts":[`...)
	for part := range c.Parts.All() {
		out = appendText(appendComma(out), part.String())
	}
	out = c.Content.appendObject(append(out, `],"product":`...), catalog.AllParts)
	out = c.Before.appendObject(append(out, `,"before":`...), c.replaced())
	out = appendText(append(out, `,"summary":`...), c.Summary())
	return append(out, "}}"...)
}

// replaced is the parts that have a value in Before.
func (c Change) replaced() catalog.Parts {
	if c.Type == Created {
		return 0
	}
	return c.Parts
}

// Summary is one line for a person, such as "Linen shirt: wholesale_value 60.00 → 62.00 (Camel, EUR)".
func (c Change) Summary() string {
	const mostDifferences = 5
	name := cmp.Or(label.Of(c.Content[catalog.Core]).Name, c.ID)
	if c.Type != Updated {
		return name + ": " + strings.TrimPrefix(string(c.Type), "product.")
	}
	var differences []diff.Entry
	for part := range c.Parts.All() {
		found, _ := diff.Compare(c.Before.of(part), c.Content.of(part)) // both come from jsonb
		differences = append(differences, found...)
	}
	return name + ": " + cmp.Or(diff.Summary(differences, mostDifferences), strings.Join(c.Parts.Names(), ", ")+" back as before")
}

func (c Content) of(part catalog.Part) []byte {
	if c[part] == nil {
		return []byte(part.Empty())
	}
	return c[part]
}

// Size is the length of all the parts.
func (c Content) Size() (bytes int) {
	for _, value := range c {
		bytes += len(value)
	}
	return bytes
}

func (c Content) appendObject(out []byte, parts catalog.Parts) []byte {
	out = append(out, '{')
	for part := range parts.All() {
		out = append(append(appendText(appendComma(out), part.String()), ':'), c.of(part)...)
	}
	return append(out, '}')
}

// appendComma adds a comma, unless a list or an object has just begun.
func appendComma(out []byte) []byte {
	if last := out[len(out)-1]; last == '[' || last == '{' {
		return out
	}
	return append(out, ',')
}

func appendText(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(out, text) // it replaces invalid UTF-8
	return out
}
