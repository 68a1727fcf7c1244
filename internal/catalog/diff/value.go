package diff

import (
	"iter"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/zeebo/xxh3"

	"joorsync/internal/catalog/tree"
)

// value is a JSON value with its hashes, so that comparing two takes one step whatever their size.
type value struct {
	*tree.Node
	items    []value // a list's entries, or an object's fields by key
	key      uint64  // a hash of Key
	exact    uint64  // the same for equal values
	anyOrder uint64  // the same for values that differ only in the order of their lists
	sample   *[]fact // of a list, once sampleFacts has been asked
}

func parse(json []byte) (*value, error) {
	node, err := tree.Parse(json)
	if err != nil {
		return nil, err
	}
	return new(newValue(&node)), nil
}

func newValue(node *tree.Node) value {
	v := value{Node: node, key: xxh3.HashString(node.Key), exact: mix(uint64(node.Kind), xxh3.HashString(node.Text))}
	v.anyOrder = v.exact
	if node.IsScalar() {
		return v
	}
	children := make([]*tree.Node, 0, 32)
	for i := range node.Children {
		children = append(children, &node.Children[i])
	}
	if node.Kind == tree.Object {
		slices.Reverse(children) // of a repeated key the last one counts, as in the mirror
		slices.SortStableFunc(children, func(a, b *tree.Node) int { return strings.Compare(a.Key, b.Key) })
		children = slices.CompactFunc(children, func(a, b *tree.Node) bool { return a.Key == b.Key })
	}
	v.items = make([]value, len(children))
	for i, child := range children {
		item := newValue(child)
		v.items[i] = item
		v.exact = mix(v.exact, mix(item.key, item.exact))
		v.anyOrder += mix(item.key, item.anyOrder)
	}
	return v
}

// mix makes one hash of two. Their order counts. It ends as the generator SplitMix64 does.
func mix(a, b uint64) uint64 {
	h := (a^a>>32)*0x9e3779b97f4a7c15 + b + 1
	h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>27) * 0x94d049bb133111eb
	return h ^ h>>31
}

func (v *value) isFilledList() bool { return v.Kind == tree.List && len(v.items) > 0 }

// has reports whether an object has a key.
func (v *value) has(key string) bool {
	_, found := slices.BinarySearchFunc(v.items, key, func(field value, key string) int { return strings.Compare(field.Key, key) })
	return found
}

// fields visits the scalars and lists that a value holds, through any objects but not into lists.
// The path is a hash of the keys that lead to each. A scalar or a list visits itself.
func (v *value) fields(path uint64, visit func(path uint64, field *value)) {
	if v.Kind != tree.Object {
		visit(path, v)
		return
	}
	for i := range v.items {
		v.items[i].fields(mix(path, v.items[i].key), visit)
	}
}

// fieldsOfBoth yields the fields of two objects by key, with nil for the object that lacks one.
func fieldsOfBoth(before, after *value) iter.Seq2[*value, *value] {
	return func(yield func(was, now *value) bool) {
		for a, b := before.items, after.items; len(a)+len(b) > 0; {
			var was, now *value
			switch {
			case len(b) == 0 || (len(a) > 0 && a[0].Key < b[0].Key):
				was, a = &a[0], a[1:]
			case len(a) == 0 || b[0].Key < a[0].Key:
				now, b = &b[0], b[1:]
			default:
				was, now, a, b = &a[0], &b[0], a[1:], b[1:]
			}
			if !yield(was, now) {
				return
			}
		}
	}
}

// either returns the first value that is not nil.
func either(a, b *value) *value {
	if a != nil {
		return a
	}
	return b
}

// json is the value without spaces, and with sorted keys. It is nil for nil.
func (v *value) json() jsontext.Value {
	if v == nil {
		return nil
	}
	return v.appendJSON(make([]byte, 0, len(v.Text)+len(`""`)))
}

func (v *value) appendJSON(out []byte) []byte {
	if v.Kind == tree.String {
		return appendQuoted(out, v.Text)
	} else if v.IsScalar() {
		return append(out, v.Text...)
	}
	brackets := "[]"
	if v.Kind == tree.Object {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for i := range v.items {
		if i > 0 {
			out = append(out, ',')
		}
		if v.Kind == tree.Object {
			out = append(appendQuoted(out, v.items[i].Key), ':')
		}
		out = v.items[i].appendJSON(out)
	}
	return append(out, brackets[1])
}

func appendQuoted(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(out, text) // it fails only on invalid UTF-8, which parse refuses
	return out
}

// double makes room in a full slice. append alone grows a long one by a quarter, and so copies it more often.
func double[T any](s []T) []T {
	if len(s) < cap(s) {
		return s
	}
	return slices.Grow(s, len(s))
}
