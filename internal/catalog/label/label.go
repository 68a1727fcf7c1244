// Package label finds the name and the style number of a product.
package label

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"joorsync/internal/catalog/tree"
)

// Label is how people know a product.
type Label struct{ Name, Style string }

// Of reads the two fields of a product's core that JOOR's API is known to have.
// One that is missing stays empty: nothing depends on it.
func Of(core []byte) Label {
	var fields struct {
		Name  jsontext.Value `json:"name"`
		Style jsontext.Value `json:"product_identifier"`
	}
	_ = json.Unmarshal(core, &fields, jsontext.AllowDuplicateNames(true)) // it comes from a jsonb column, so looking for those is wasted
	return Label{firstText(fields.Name), firstText(fields.Style)}
}

// firstText also copes with a name that is given in several languages.
func firstText(value []byte) string {
	n, _ := tree.Parse(value)
	for len(n.Children) > 0 {
		n = n.Children[0]
	}
	if n.Kind == tree.Null {
		return ""
	}
	return n.Text
}
