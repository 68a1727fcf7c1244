package catalog_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"joorsync/internal/catalog"
	"joorsync/internal/catalog/catalogtest"
)

func TestMain(m *testing.M) {
	catalogtest.Seed()
	m.Run()
}

func TestEveryOrderOfApplyingGivesOneState(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			deliveries := catalogtest.Deliveries(t)
			require.Equal(t, catalogtest.Fold(t, deliveries), catalogtest.Fold(t, catalogtest.WithRepeats(t, deliveries)))
		}
	})
}

func TestDeliveriesInOrderGiveWhatJOORsRuleGives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			var deliveries []catalog.Delivery
			version, deleted := 0, map[int]bool{}
			for i := range rapid.IntRange(1, 12).Draw(t, "deliveries") {
				product := rapid.IntRange(1, 2).Draw(t, "product")
				event := rapid.SampledFrom([]string{"created", "updated", "updated", "deleted"}).Draw(t, "event")
				if deleted[product] && event == "updated" {
					event = "created" // a return is announced
				}
				deleted[product] = event == "deleted"
				version += rapid.IntRange(0, 1).Draw(t, "step")
				deliveries = append(deliveries, catalog.Delivery{
					ID: fmt.Sprint("d", i), ReceivedAt: catalogtest.At(i + 1),
					Body: catalogtest.Body(t, event, product, catalogtest.At(version)),
				})
			}
			require.Equal(t, joorsRule(t, deliveries), catalogtest.Fold(t, deliveries))
		}
	})
}

// joorsRule is the handler that JOOR describes: one version for each product,
// and each named section replaced whole. It shares no code with the package.
func joorsRule(t *rapid.T, deliveries []catalog.Delivery) map[string]catalogtest.Row {
	rows := map[string]catalogtest.Row{}
	for _, d := range deliveries {
		var body struct {
			Event   string
			Changes []string
			Data    struct {
				ProductID json.Number `json:"product_id"`
				Product   map[string]json.RawMessage
			}
		}
		require.NoError(t, json.Unmarshal(d.Body, &body))
		if body.Event == "product.deleted" {
			delete(rows, body.Data.ProductID.String())
			continue
		}
		product := body.Data.Product
		id := string(product["id"])
		var version time.Time
		require.NoError(t, json.Unmarshal(product["version_at"], &version))
		row, known := rows[id]
		if !known {
			row.Parts = [...]string{"{}", "[]", "[]", "[]", "[]"}
		} else if version.Before(row.Version) {
			continue
		}
		row.Version = version

		list := func(key string) string {
			defer delete(product, key)
			return cmp.Or(string(product[key]), "[]")
		}
		images, colors, prices, collections := list("images"), list("colors"), list("prices"), list("collections")
		delete(product, "id")
		delete(product, "version_at")
		core, err := json.Marshal(product)
		require.NoError(t, err)
		for _, section := range body.Changes {
			switch section {
			case "core":
				row.Parts[0] = string(core)
			case "images":
				row.Parts[1] = images
			case "skus":
				row.Parts[2], row.Parts[3] = colors, prices
			case "collection_membership":
				row.Parts[4] = collections
			}
		}
		rows[id] = row
	}
	return rows
}
