// Package tree reads JSON of any shape. JOOR does not publish the shapes inside its lists,
// so comparing, searching and flattening all work on a tree, and name no key.
package tree

import (
	"bytes"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
)

// Kind is the type of a JSON value.
type Kind uint8

// The kinds.
const (
	Null Kind = iota
	Bool
	Number
	String
	List
	Object
)

// Node is a JSON value.
type Node struct {
	Kind     Kind
	Key      string // its name, if it is a field of an object
	Text     string // a string without quotes or escapes; a number with every digit; "true", "false" or "null"
	Children []Node // a list's entries or an object's fields, in the order of the input
}

// IsScalar reports whether the node is neither a list nor an object.
func (n Node) IsScalar() bool { return n.Kind < List }

// Parse reads one JSON value. No input at all is Null.
func Parse(json []byte) (Node, error) {
	if len(json) == 0 {
		return Node{Text: "null"}, nil
	}
	node, err := read(jsontext.NewDecoder(bytes.NewBuffer(json), jsontext.AllowDuplicateNames(true)))
	if err != nil {
		return Node{}, fmt.Errorf("read JSON: %w", err)
	}
	return node, nil
}

func read(decoder *jsontext.Decoder) (Node, error) {
	token, err := decoder.ReadToken()
	if err != nil {
		return Node{}, err
	}
	switch token.Kind() {
	case '[':
		return readChildren(decoder, List, ']')
	case '{':
		return readChildren(decoder, Object, '}')
	case '"':
		return Node{Kind: String, Text: token.String()}, nil
	case '0':
		return Node{Kind: Number, Text: token.String()}, nil
	case 'n':
		return Node{Kind: Null, Text: token.String()}, nil
	}
	return Node{Kind: Bool, Text: token.String()}, nil
}

func readChildren(decoder *jsontext.Decoder, kind Kind, end jsontext.Kind) (Node, error) {
	node := Node{Kind: kind}
	for decoder.PeekKind() != end {
		var key string
		if kind == Object {
			token, err := decoder.ReadToken()
			if err != nil {
				return node, err
			}
			key = token.String()
		}
		child, err := read(decoder)
		if err != nil {
			return node, err
		}
		child.Key = key
		node.Children = append(node.Children, child)
	}
	_, err := decoder.ReadToken()
	return node, err
}
