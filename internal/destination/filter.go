package destination

import (
	"context"
	"fmt"
	"slices"

	"joorsync/internal/catalog"
	"joorsync/internal/destination/jq"
	"joorsync/internal/destination/yamlfile"
)

// Matches reports whether the destination should hold a product: whether any output of the filter is true.
//
// A product that does not match is deleted at the receiver. So an output that is not a boolean, such
// as the null of a mistyped field, is an error and not a "no".
func (d *Definition) Matches(ctx context.Context, p Product) (bool, error) {
	if d.filter == nil {
		return true, nil
	}
	input := map[string]any{"account": p.Account, "product_id": p.ID}
	for part := range catalog.AllParts.All() {
		value, err := jq.Decode(p.Content.of(part))
		if err != nil {
			return false, fmt.Errorf("filter: read the product's %s: %w", part, err)
		}
		input[part.String()] = value
	}
	outputs, err := d.filter.Run(ctx, input, p.Content.Size())
	if err != nil {
		return false, programError("filter", err)
	}
	matches := false
	for _, output := range outputs {
		answer, ok := output.(bool)
		if !ok {
			return false, fmt.Errorf("filter: it gave %s, and must give true or false", jq.Kind(output))
		}
		matches = matches || answer
	}
	return matches, nil
}

// checkFilter refuses a filter such as .name == "Shirt", which lacks .core and so would match nothing.
func checkFilter(filter *jq.Program) error {
	known := append([]string{"account", "product_id"}, catalog.AllParts.Names()...)
	for _, field := range filter.FieldsRead() {
		if !slices.Contains(known, field.Name) {
			return &jq.Mistake{Offset: field.Offset, Text: yamlfile.Unknown("field", field.Name, known)}
		}
	}
	return nil
}
