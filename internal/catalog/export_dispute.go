package catalog

import (
	"fmt"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/zeebo/xxh3"
)

// Whole stands for the product itself, where a dispute or a repair is about no
// single part.
const Whole = NumParts

const everything = AllParts | 1<<Whole

// Subject names a part, or Whole as "product".
func (p Part) Subject() string {
	if p == Whole {
		return "product"
	}
	return p.String()
}

// PartOfSubject is the inverse of Subject.
func PartOfSubject(subject string) Part {
	for part := range NumParts {
		if part.String() == subject {
			return part
		}
	}
	return Whole
}

// DisputeKind says how the mirror and an export disagree.
type DisputeKind string

// The kinds, as joor.discrepancies shows them.
const (
	DisputeMissing    DisputeKind = "missing"     // a complete export lacks a live product
	DisputeDeleted    DisputeKind = "deleted"     // the export has a product that was deleted
	DisputeEmptied    DisputeKind = "emptied"     // the row would empty a list
	DisputeMissingKey DisputeKind = "missing_key" // the row lacks a key that other rows have
	DisputeOlder      DisputeKind = "older"       // the row is older than what we had before the export
	DisputeTie        DisputeKind = "tie"         // a file has other content under our version
)

// DisputeKinds names every kind.
var DisputeKinds = []string{
	string(DisputeMissing), string(DisputeDeleted), string(DisputeEmptied),
	string(DisputeMissingKey), string(DisputeOlder), string(DisputeTie),
}

// Dispute is a difference that is left to a person. Once recorded, it is a discrepancy.
type Dispute struct {
	Kind    DisputeKind
	Part    Part      // or Whole
	Theirs  []byte    // JSON; nil where the export has nothing
	Version time.Time // that Theirs would get
	OursAt  time.Time // moves whenever our side does
	Values  uint64    // a hash of both sides, by which a dismissed one is known again
}

func (p *Product) dispute(kind DisputeKind, part Part, version time.Time, theirs []byte) Dispute {
	values := fmt.Appendf(nil, "%s %x", kind, xxh3.Hash(theirs))
	for each := range NumParts {
		if each == part || part == Whole {
			values = fmt.Appendf(values, " %x", p.ShownHash(each))
		}
	}
	return Dispute{Kind: kind, Part: part, Theirs: theirs, Version: version, OursAt: p.asOf(part), Values: xxh3.Hash(values)}
}

// asOf is the arrival of a part's content, or the last news of the whole product.
func (p *Product) asOf(part Part) time.Time {
	if part != Whole {
		return p.Parts[part].ArrivedAt
	}
	at := latest(p.AliveAt, p.DeletedAt)
	for _, held := range p.Parts {
		at = latest(at, held.NamedAt)
	}
	return Arrival(at)
}

// Holds reports whether our side of the dispute is still as it was recorded.
func (d Dispute) Holds(p *Product) bool {
	return p.Live() == (d.Kind != DisputeDeleted) && p.asOf(d.Part).Equal(d.OursAt)
}

// Concede returns the change that takes JOOR's side of a dispute, which x
// found. It makes the product forget the versions that would outrank that
// change: the one place where a version can fall.
func (x Export) Concede(p *Product, d Dispute) (Change, error) {
	c := Change{ArrivedAt: x.BeganAt, Source: x.Source, FromExport: true}
	switch d.Kind {
	case DisputeMissing:
		c.Kind = Deleted
		return c, nil
	case DisputeDeleted:
		row, err := ParseRow(d.Theirs)
		if err != nil {
			return c, fmt.Errorf("read the recorded row: %w", err)
		}
		c.Event = row
		c.Kind = Created
	default:
		c.Kind, c.Version, c.Named = Updated, d.Version, Parts(0).With(d.Part)
		c.Content[d.Part] = newContent(d.Theirs)
		if d.Theirs == nil {
			c.Content[d.Part] = newContent([]byte(d.Part.Empty()))
		}
	}
	for part := range c.Named.All() {
		p.Parts[part].Version = time.Time{}
	}
	if d.Kind == DisputeOlder || d.Kind == DisputeDeleted {
		p.Version = time.Time{}
		for _, held := range p.Parts {
			p.Version = latest(p.Version, held.Version)
		}
	}
	return c, nil
}

// AsRow writes an event as the export row that ParseRow reads back.
func (e Event) AsRow() []byte {
	row, _ := jsontext.AppendQuote([]byte(`{"id":`), e.ProductID) // fails only on invalid UTF-8, which parsing removed
	row = fmt.Appendf(row, `,"version_at":%q`, stamp(e.Version))
	for part := range e.Named.All() {
		if content := e.Content[part].JSON; part == Core {
			row = fmt.Appendf(row, ",%s", content[1:len(content)-1])
		} else {
			row = fmt.Appendf(row, ",%q:%s", part, content)
		}
	}
	return append(row, '}')
}
