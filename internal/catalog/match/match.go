// Package match decides whether a product is what a person searches for. It looks at
// values only, and names no key: JOOR does not publish the shapes inside its lists.
package match

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"joorsync/internal/catalog"
	"joorsync/internal/catalog/tree"
)

// MaxLength is the most characters that a search, or a collection's name, may have.
const MaxLength = 200

// Query is what a person asks for. The zero value matches every product.
type Query struct {
	Words      []string // folded. Each must be somewhere in the product
	Collection string   // folded. A value in the product's collections must be this
	Beginning  bool     // or else begin with it, as "Fall 2027" begins with "Fall"
}

// Parse takes a search and a collection's name as they were typed. Either may be empty.
func Parse(search, collection string) (Query, error) {
	for _, typed := range []string{search, collection} {
		if !utf8.ValidString(typed) {
			return Query{}, errors.New("a search and a collection's name must be UTF-8 text")
		} else if utf8.RuneCountInString(typed) > MaxLength {
			return Query{}, fmt.Errorf("a search and a collection's name may have %d characters at most", MaxLength)
		}
	}
	q := Query{Words: strings.Fields(Fold(search)), Collection: Fold(collection)}
	for i, word := range q.Words {
		if bare := strings.Trim(word, `,;"`); bare != "" { // as in a phrase or a list that was pasted
			q.Words[i] = bare
		}
	}
	return q, nil
}

// IsEmpty reports whether the query matches every product.
func (q Query) IsEmpty() bool { return len(q.Words) == 0 && q.Collection == "" }

// Matches reports whether a product has all that the query asks for.
func (q Query) Matches(t Text) bool {
	lacks := func(word string) bool { return !strings.Contains(t.Words, word) }
	return !slices.ContainsFunc(q.Words, lacks) && (q.Collection == "" || len(q.CollectionsOf(t)) > 0)
}

// CollectionsOf returns the values in a product's collections that the query's name stands for.
func (q Query) CollectionsOf(t Text) (values []string) {
	for _, value := range t.Collections {
		if name := Fold(value); name == q.Collection || (q.Beginning && slices.Contains(beginnings(name), q.Collection)) {
			values = append(values, value)
		}
	}
	return values
}

// CollectionKey is among the CollectionKeys of every product in the query's collection.
func (q Query) CollectionKey() int32 { return key(q.Collection, q.Beginning) }

// Text is all of a product that a query looks at.
type Text struct {
	Words       string   // of its ID and all its values: folded, each once, with spaces between
	Collections []string // the values in its collections
}

// TextOf reads a product's parts.
func TextOf(productID string, parts [catalog.NumParts][]byte) (t Text, _ error) {
	words := strings.Fields(Fold(productID))
	for part := range catalog.NumParts {
		node, err := tree.Parse(parts[part])
		if err != nil {
			return t, fmt.Errorf("the %s of product %q: %w", part, productID, err)
		}
		values := appendValues(nil, node)
		for _, value := range values {
			words = slices.AppendSeq(words, strings.FieldsSeq(Fold(value)))
		}
		if part == catalog.Collections {
			t.Collections = values
		}
	}
	slices.Sort(words)
	t.Words = strings.Join(slices.Compact(words), " ")
	return t, nil
}

// appendValues takes texts and numbers. It also takes a key that has a digit, since
// that is a SKU or a barcode sooner than the name of a field.
func appendValues(values []string, n tree.Node) []string {
	if strings.ContainsFunc(n.Key, unicode.IsDigit) {
		values = append(values, n.Key)
	}
	if n.Kind == tree.String || n.Kind == tree.Number {
		return append(values, n.Text)
	}
	for _, child := range n.Children {
		values = appendValues(values, child)
	}
	return values
}

// CollectionKeys has a hash for each name by which the product's collections can be asked for.
func (t Text) CollectionKeys() []int32 {
	keys := []int32{}
	for _, value := range t.Collections {
		name := Fold(value)
		keys = append(keys, key(name, false), key(name, true))
		for _, beginning := range beginnings(name) {
			keys = append(keys, key(beginning, true))
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// beginnings cuts a name after each of its words but the last, as far as a query can reach.
func beginnings(name string) (all []string) {
	inWord := false
	for i, r := range name {
		isLetter := unicode.IsLetter(r) || unicode.IsDigit(r)
		if i > utf8.UTFMax*MaxLength {
			break
		} else if inWord && !isLetter {
			all = append(all, name[:i])
		}
		inWord = isLetter
	}
	return all
}

func key(name string, beginning bool) int32 {
	if beginning {
		name += "\x00"
	}
	return int32(xxh3.HashString(name))
}
