// Package destinations_test checks what the recipes send. Meilisearch's is tested in e2e, on the real server.
package destinations_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/catalog"
	"joorsync/internal/destination"
)

func recipe(t *testing.T, name string) *destination.Definition {
	text, err := os.ReadFile(name + ".yaml")
	require.NoError(t, err)
	d, err := destination.Parse(string(text))
	require.NoError(t, err)
	return d
}

// prices has the simulator's shape.
func prices(wholesale string) []byte {
	return fmt.Appendf(nil, `[
		{"color":"Camel","currency":"EUR","wholesale_value":%q,"retail_value":"140.00"},
		{"color":"Navy","currency":"USD","wholesale_value":"65.00","retail_value":"150.00"}]`, wholesale)
}

// change is about a product that costs 62.00. Before an update, it cost 60.00.
func change(kind destination.Type, id, name string) destination.Change {
	c := destination.Change{Type: kind, Seq: 1, Parts: catalog.AllParts, Product: destination.Product{Account: "default", ID: id}}
	c.Content[catalog.Core] = fmt.Appendf(nil, `{"name":%q,"product_identifier":"SH-1"}`, name)
	c.Content[catalog.Prices] = prices("62.00")
	if kind == destination.Updated {
		c.Parts, c.Before[catalog.Prices] = catalog.Only(catalog.Prices), prices("60.00")
	}
	return c
}
