package reconcile_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/reconcile"
)

func example(part, ours, theirs string) reconcile.Example {
	return reconcile.NewExample("older", "42", part, []byte(ours), []byte(theirs))
}

func TestAnExampleHasBothValuesAndWhatDiffers(t *testing.T) {
	t.Parallel()
	ours, theirs := `[{"currency":"EUR","price":60.00}]`, `[{"currency":"EUR","price":62.00}]`
	require.Equal(t, reconcile.Example{
		ProductID: "42", Kind: "older", Part: "prices", Ours: ours, Theirs: theirs, Differences: []string{"price 60.00 → 62.00 (EUR)"},
	}, example("prices", ours, theirs))
	require.Equal(t, []string{"removed 1", "removed 2", "removed 3", "and 2 more"}, example("images", `[1,2,3,4,5]`, `[]`).Differences)
}

func TestAProductThatOneSideLacksIsOneLine(t *testing.T) {
	t.Parallel()
	const product = `{"name":"Shirt","prices":[1,2]}`
	missing, deleted := example("product", product, "null"), example("product", "", product)
	require.Equal(t, []string{"removed the whole product"}, missing.Differences)
	require.Equal(t, []string{"added the whole product"}, deleted.Differences)
	require.Equal(t, []string{product, "-", "-", product}, []string{missing.Ours, missing.Theirs, deleted.Ours, deleted.Theirs})
}

func TestAnExampleStaysSmallAndShowsWhereTheValuesPart(t *testing.T) {
	t.Parallel()
	nested := func(price string) string {
		level := `[{"name":"` + strings.Repeat("x", 5000) + `","sizes":`
		return strings.Repeat(level, 30) + "[" + strings.Repeat(price+",", 1000) + "0]" + strings.Repeat("}]", 30)
	}
	e := example("colors", nested("30.00"), nested("31.00"))
	require.Contains(t, e.Ours, "[30.00")
	require.Contains(t, e.Theirs, "[31.00")
	require.Contains(t, e.Differences[0], "31.00")
	encoded, err := json.Marshal(e)
	require.NoError(t, err)
	require.Less(t, len(encoded), 2000)
}
