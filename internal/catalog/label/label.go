// Package label finds the name and the style number of a product.
package label

import "joorsync/internal/catalog/tree"

// Label is how people know a product.
type Label struct{ Name, Style string }

// Of reads the two fields of a product's core that JOOR's API is known to have.
// One that is missing stays empty: nothing depends on it.
func Of(core []byte) (label Label) {
	node, _ := tree.Parse(core) // it comes from a jsonb column
	for _, field := range node.Children {
		switch field.Key {
		case "name":
			label.Name = firstText(field)
		case "product_identifier":
			label.Style = firstText(field)
		}
	}
	return label
}

// firstText also copes with a name that is given in several languages.
func firstText(n tree.Node) string {
	for len(n.Children) > 0 {
		n = n.Children[0]
	}
	if n.Kind == tree.Null {
		return ""
	}
	return n.Text
}
