// Package diff compares two JSON values, for everything that shows a change to a person.
// JOOR does not publish the shapes inside its lists, so nothing here names a key.
//
// Read it in this order: diff.go walks both values, pair.go finds which entries of two lists
// belong together, label.go picks the values that name an entry, and line.go prints.
package diff

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"joorsync/internal/catalog/tree"
)

// Kind says what happened.
type Kind string

// The kinds.
const (
	Changed   Kind = "changed"   // a value became another
	Added     Kind = "added"     // a field or an entry of a list is new, and After has it
	Removed   Kind = "removed"   // a field or an entry of a list is gone, and Before has it
	Reordered Kind = "reordered" // the entries that a list kept are in another order; it has no values
)

// Entry is one difference.
type Entry struct {
	Kind Kind `json:"kind"`
	// Field is the keys that lead to the value, joined by dots: "wholesale_value" or "skus.barcode".
	// For an entry that was added or removed it is the list's, which is "" for the outermost list.
	Field string `json:"field"`
	// Where is the values that tell a person which entry this is, outermost first: ["Camel", "EUR"].
	// If no values can tell, it has the entry's place in its list, such as "#3". It is never nil.
	Where  []string       `json:"where"`
	Before jsontext.Value `json:"before,omitzero"`
	After  jsontext.Value `json:"after,omitzero"`
}

// Compare takes two JSON values of any shape, and returns no entries exactly if they are equal.
// Key order, spacing and escapes do not count. Every digit of a number does.
//
// nil or null is an absent value. Against that, a list gives an entry for each of its own,
// and any other value gives a single one.
func Compare(before, after []byte) ([]Entry, error) {
	was, err := parse(before)
	if err != nil {
		return nil, err
	}
	now, err := parse(after)
	if err != nil {
		return nil, err
	}
	c := comparison{found: []Entry{}}
	switch {
	case was.exact == now.exact:
	case was.Kind == tree.Null && now.isFilledList(), now.Kind == tree.Null && was.isFilledList():
		c.lists("", was, now)
	case was.Kind == tree.Null:
		c.report(Added, "", nil, now)
	case now.Kind == tree.Null:
		c.report(Removed, "", was, nil)
	default:
		c.values("", was, now)
	}
	return c.found, nil
}

// comparison is one walk through two values.
type comparison struct {
	where []string // the labels of the entries that the walk is in
	found []Entry
}

func (c *comparison) report(kind Kind, field string, before, after *value) {
	c.found = append(double(c.found), Entry{
		Kind: kind, Field: field, Where: append([]string{}, c.where...), Before: before.json(), After: after.json(),
	})
}

// values compares two values that differ. One of them may be nil.
func (c *comparison) values(field string, before, after *value) {
	switch {
	case before == nil:
		c.report(Added, field, nil, after)
	case after == nil:
		c.report(Removed, field, before, nil)
	case before.Kind != after.Kind || before.IsScalar():
		c.report(Changed, field, before, after)
	case before.Kind == tree.Object:
		c.objects(field, before, after)
	default:
		c.lists(field, before, after)
	}
}

// entries is values for the entries of a list, which have a label.
func (c *comparison) entries(field string, label []string, before, after *value) {
	outer := len(c.where)
	c.where = append(c.where, label...)
	c.values(field, before, after)
	c.where = c.where[:outer]
}

func (c *comparison) objects(field string, before, after *value) {
	keyed := isKeyedList(before, after)
	for was, now := range fieldsOfBoth(before, after) {
		if was != nil && now != nil && was.exact == now.exact {
			continue
		}
		switch key := either(was, now).Key; {
		case keyed:
			c.entries(field, []string{key}, was, now)
		case field == "":
			c.values(key, was, now)
		default:
			c.values(field+"."+key, was, now)
		}
	}
}

// isKeyedList reports whether two objects stand for a list, as {"SKU-1": {…}, "SKU-2": {…}} does:
// they hold only objects, and those have a key in common.
func isKeyedList(before, after *value) bool {
	if max(len(before.items), len(after.items)) < 2 {
		return false
	}
	var common []string
	for _, object := range []*value{before, after} {
		for i := range object.items {
			entry := &object.items[i]
			if entry.Kind != tree.Object {
				return false
			}
			if common == nil {
				for _, field := range entry.items {
					common = append(common, field.Key)
				}
			}
			if common = slices.DeleteFunc(common, func(key string) bool { return !entry.has(key) }); len(common) == 0 {
				return false
			}
		}
	}
	return true
}

// lists reports changed and added entries in their new order, then removed ones, then a reorder.
func (c *comparison) lists(field string, before, after *value) {
	pairs := pairUp(before.items, after.items)
	labels := labeller{lists: pairs.lists}
	for j, i := range pairs.partner[newSide] {
		if now := &after.items[j]; i == unpaired {
			c.entries(field, labels.label(unpaired, j), nil, now)
		} else if was := &before.items[i]; was.exact != now.exact {
			c.entries(field, labels.label(i, j), was, now)
		}
	}
	for i, j := range pairs.partner[oldSide] {
		if j == unpaired {
			c.entries(field, labels.label(i, unpaired), &before.items[i], nil)
		}
	}
	if pairs.reordered() {
		c.report(Reordered, field, nil, nil)
	}
}
