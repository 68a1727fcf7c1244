package diff_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"joorsync/internal/catalog"
	"joorsync/internal/catalog/diff"
	"joorsync/internal/joorsim"
)

// anyJSON draws from few keys and scalars, so that values often repeat or nearly do.
// The second text is the first with its lists shuffled.
func anyJSON(t *rapid.T, depth int) (value, reordered string) {
	kind := rapid.IntRange(0, min(depth, 1)*3).Draw(t, "kind")
	if kind == 0 {
		value = rapid.SampledFrom([]string{`null`, `""`, `"60"`, `60`, `60.0`, `60.00`, `true`, `"null"`, `"Camel"`, `"Camel "`, `"a\nb"`}).Draw(t, "scalar")
		return value, value
	}
	var items, others []string
	for _, key := range rapid.Permutation([]string{"a", "b", "c", ""}).Draw(t, "keys")[:rapid.IntRange(0, 4).Draw(t, "length")] {
		item, other := anyJSON(t, depth-1)
		if kind == 1 {
			item, other = fmt.Sprintf("%q: %s", key, item), fmt.Sprintf("%q:%s", key, other)
		}
		items, others = append(items, item), append(others, other)
	}
	others = shuffled(others, rapid.Uint64().Draw(t, "seed"))
	if kind == 1 {
		return "{" + strings.Join(items, ",") + "}", "{" + strings.Join(others, ",") + "}"
	}
	return list(items), list(others)
}

func isEqual(t *rapid.T, a, b string) bool {
	first, err := catalog.ContentOf([]byte(a))
	require.NoError(t, err)
	second, err := catalog.ContentOf([]byte(b))
	require.NoError(t, err)
	return string(first.JSON) == string(second.JSON)
}

func TestThereAreNoEntriesExactlyWhenTheValuesAreEqual(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			before, reordered := anyJSON(t, 3)
			other, _ := anyJSON(t, 3)
			for _, after := range []string{before, reordered, other, strings.Replace(reordered, "60", "61", 1)} {
				entries := compare(t, before, after)
				require.Equal(t, isEqual(t, before, after), len(entries) == 0, "%s\n%s", before, after)
				require.Equal(t, entries, compare(t, before, after), "the result is the same each time")
				for _, e := range entries {
					require.False(t, strings.ContainsFunc(e.String(), unicode.IsControl), e.String())
					if e.Kind == diff.Changed {
						was, now, _ := strings.Cut(diff.Entry{Kind: e.Kind, Before: e.Before, After: e.After}.String(), " → ")
						require.NotEqual(t, was, now)
					}
				}
			}
		}
	})
}

func TestShufflingAnyValueOnlyReorders(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			before, after := anyJSON(t, 4)
			for _, e := range compare(t, before, after) {
				require.Equal(t, diff.Reordered, e.Kind, "%s\n%s", before, after)
			}
		}
	})
}

// plantEdits changes, removes and adds entries. New values are often those of other entries.
func plantEdits(t *rapid.T, s shape, before stock) (after stock, want []string) {
	after = maps.Clone(before)
	n := len(before)
	for _, i := range rapid.SliceOfNDistinct(rapid.IntRange(0, n-1), 0, n, rapid.ID).Draw(t, "edited") {
		values := after[i]
		if n > 3 && rapid.IntRange(0, 9).Draw(t, "remove") == 9 {
			want = append(want, "removed "+canonical(t, s.entries(stock{i: values})[0]))
			delete(after, i)
			continue
		}
		for field := range values {
			if values[field] = rapid.IntRange(0, n).Draw(t, "value"); values[field] != before[i][field] {
				want = append(want, fmt.Sprintf("%s %s %s %q", s.fields[field], s.value(before[i][field]), s.value(values[field]), s.where(i)))
			}
		}
		after[i] = values
	}
	for extra := range rapid.IntRange(0, min(2, n/8)).Draw(t, "added") {
		i := 4 * (n + extra) // far enough to be a new colour
		after[i] = [2]int{i, i}
		want = append(want, "added "+canonical(t, s.entries(stock{i: after[i]})[0]))
	}
	return after, want
}

func canonical(t *rapid.T, value string) string {
	content, err := catalog.ContentOf([]byte(value))
	require.NoError(t, err)
	return string(content.JSON)
}

func TestPlantedEditsComeBackExactlyInAnyOrder(t *testing.T) {
	for _, s := range shapes {
		t.Run(s.name, rapid.MakeCheck(func(t *rapid.T) {
			before := newStock(rapid.SampledFrom([]int{2, 3, 8, 20, 120}).Draw(t, "entries"), 0)
			after, want := plantEdits(t, s, before)
			inOrder := s.entries(after)
			for _, entries := range [][]string{inOrder, shuffled(inOrder, rapid.Uint64().Draw(t, "seed"))} {
				var got []string
				reorders := 0
				for _, e := range compare(t, list(s.entries(before)), list(entries)) {
					switch e.Kind {
					case diff.Changed:
						got = append(got, fmt.Sprintf("%s %s %s %q", e.Field, e.Before, e.After, e.Where))
					case diff.Reordered:
						reorders++
					default:
						got = append(got, fmt.Sprintf("%s %s%s", e.Kind, []byte(e.Before), []byte(e.After)))
					}
				}
				require.ElementsMatch(t, want, got)
				require.LessOrEqual(t, reorders, 1)
				if slices.Equal(entries, inOrder) {
					require.Zero(t, reorders)
				}
			}
		}))
	}
}

func TestTheSimulatorsPricesAreNamedByColourAndCurrency(t *testing.T) {
	t.Parallel()
	sim := joorsim.NewCatalog(1, 30, nil)
	for _, id := range sim.IDs() {
		before, _ := sim.Product(id)
		sim.Edit(id, joorsim.SKUs)
		after, _ := sim.Product(id)
		if before.Colors[0].Name != after.Colors[0].Name { // every fourth edit brings other colours
			before = after
			sim.Edit(id, joorsim.SKUs)
			after, _ = sim.Product(id)
		}
		var want []string
		for i, was := range before.Prices {
			now := after.Prices[i]
			want = append(want, fmt.Sprintf("retail_value %s → %s (%s, %s)", was.Retail, now.Retail, was.Color, was.Currency),
				fmt.Sprintf("wholesale_value %s → %s (%s, %s)", was.Wholesale, now.Wholesale, was.Color, was.Currency))
		}
		require.Equal(t, want, linesBetween(t, before.Prices, after.Prices))
	}
}

func TestTheSimulatorsSKUsAreNamedByColourAndSize(t *testing.T) {
	t.Parallel()
	colours := func(last ...joorsim.SKU) []joorsim.Color {
		small := joorsim.SKU{Identifier: "SH-00001-101-S", Size: "S", Barcode: "2000000100001"}
		return []joorsim.Color{{Name: "Camel", Hex: "#C19A6B", SKUs: append([]joorsim.SKU{small}, last...)}, {Name: "Navy", Hex: "#1B2A49"}}
	}
	before := colours(joorsim.SKU{Identifier: "SH-00001-101-M", Size: "M", Barcode: "2000000100002"})
	after := colours(joorsim.SKU{Identifier: "SH-00001-101-M", Size: "M", Barcode: "2000000100009"})
	require.Equal(t, lines("skus.barcode 2000000100002 → 2000000100009 (Camel, M)"), linesBetween(t, before, after))
	require.Equal(t, lines("removed skus: M, SH-00001-101-M, 2000000100002 (Camel)"), linesBetween(t, before, colours()))
}

func linesBetween[T any](t *testing.T, before, after []T) []string {
	was, err := json.Marshal(before)
	require.NoError(t, err)
	now, err := json.Marshal(after)
	require.NoError(t, err)
	entries := compare(t, string(was), string(now))
	return diff.Lines(entries, len(entries))
}
