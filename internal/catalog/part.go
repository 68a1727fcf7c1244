// Package catalog holds the rules of the mirror: what a JOOR event means and
// what it does to a product. It does no I/O and never reads a clock.
package catalog

import (
	"fmt"
	"iter"
	"slices"
	"strings"
)

// Part is one of the five pieces of a product that are versioned separately.
type Part int

// The parts, in the order of the columns of joor.products.
const (
	Core Part = iota
	Images
	Colors
	Prices
	Collections
	NumParts
)

// layout gives each part its key in JOOR's product, which is also its column,
// and the section of a webhook that replaces it.
var layout = [NumParts]struct{ key, section string }{
	Core:        {"core", "core"},
	Images:      {"images", "images"},
	Colors:      {"colors", "skus"},
	Prices:      {"prices", "skus"},
	Collections: {"collections", "collection_membership"},
}

func (p Part) String() string { return layout[p].key }

// WholeProduct is used in place of a part when a discrepancy or a repair is about the
// entire product.
const WholeProduct = NumParts

// Subject names a part, or WholeProduct as "product".
func (p Part) Subject() string {
	if p == WholeProduct {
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
	return WholeProduct
}

// ParseSubjects reads a person's choice of parts, which may have "product". Each text may list several, with commas.
func ParseSubjects(texts []string) (parts Parts, _ error) {
	for _, text := range texts {
		for subject := range strings.SplitSeq(strings.ToLower(text), ",") {
			part := PartOfSubject(strings.TrimSpace(subject))
			if part.Subject() != strings.TrimSpace(subject) {
				return 0, fmt.Errorf("%.40q is not one of %s", subject, strings.Join(AllParts.With(WholeProduct).Subjects(), ", "))
			}
			parts = parts.With(part)
		}
	}
	return parts, nil
}

// Empty is the JSON of the part when it holds nothing.
func (p Part) Empty() string {
	if p == Core {
		return "{}"
	}
	return "[]"
}

// Parts is a set of parts.
type Parts uint8

// AllParts holds every part.
const AllParts Parts = 1<<NumParts - 1

// PartsWhere returns the set of the parts that pass a test.
func PartsWhere(test func(Part) bool) (parts Parts) {
	for p := range NumParts {
		if test(p) {
			parts = parts.With(p)
		}
	}
	return parts
}

// Only returns the set that holds just p.
func Only(p Part) Parts { return 1 << p }

// Has reports whether p is in the set.
func (s Parts) Has(p Part) bool { return s&(1<<p) != 0 }

// With returns the set with p added.
func (s Parts) With(p Part) Parts { return s | 1<<p }

// All yields the set's parts in order.
func (s Parts) All() iter.Seq[Part] {
	return func(yield func(Part) bool) {
		for p := range NumParts {
			if s.Has(p) && !yield(p) {
				return
			}
		}
	}
}

// Names lists the set's parts by name.
func (s Parts) Names() []string {
	var names []string
	for p := range s.All() {
		names = append(names, p.String())
	}
	return names
}

// Subjects is Names for a set that may hold WholeProduct.
func (s Parts) Subjects() []string {
	if s.Has(WholeProduct) {
		return append(s.Names(), WholeProduct.Subject())
	}
	return s.Names()
}

// Sections lists JOOR's names for the sections that cover the set.
func (s Parts) Sections() []string {
	sections := []string{}
	for p := range s.All() {
		sections = append(sections, layout[p].section)
	}
	return slices.Compact(sections)
}

// sectionParts returns the parts that a section replaces: none if it is unknown.
func sectionParts(section string) Parts {
	return PartsWhere(func(p Part) bool { return layout[p].section == section })
}

// PartsNamed is the inverse of Names.
func PartsNamed(names []string) (parts Parts) {
	for _, name := range names {
		parts = parts.With(PartOfSubject(name))
	}
	return parts & AllParts
}
