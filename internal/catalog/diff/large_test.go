package diff_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/catalog"
	"joorsync/internal/catalog/diff"
)

// hardCase is two large values, and how many differences of each kind they have.
type hardCase struct {
	name                               string
	values                             func() (before, after string)
	changed, added, removed, reordered int
}

// hardCases have n entries each, which must be a multiple of 100.
func hardCases(n int) (cases []hardCase) {
	each := func(entry func(i, version int) string) (before, after []string) {
		for i := range n {
			before, after = append(before, entry(i, 0)), append(after, entry(i, 1))
		}
		return before, after
	}
	mixed := func(entry func(i, version int) string) func() (string, string) {
		return func() (string, string) {
			before, after := each(entry)
			return list(before), list(shuffled(after, 1))
		}
	}
	prices := func(i, version int) string {
		return shapes[0].entry(i, [2]string{decimal(i + version), decimal(i)})
	}
	for _, s := range shapes {
		cases = append(cases, hardCase{name: "all rise by a step, " + s.name, changed: 2 * n, reordered: 1,
			values: mixed(func(i, v int) string { return s.entry(i, [2]string{s.value(i + v), s.value(i + v)}) })})
	}
	return append(cases,
		hardCase{name: "only shuffled", reordered: 1, values: mixed(func(i, _ int) string { return prices(i, 0) })},
		hardCase{name: "neighbours swap prices", changed: n, reordered: 1, values: mixed(func(i, v int) string {
			return shapes[0].entry(i, [2]string{decimal(i ^ v), "1.5"})
		})},
		hardCase{name: "fields with few values", changed: n, reordered: 1, values: mixed(func(i, v int) string {
			return fmt.Sprintf(`{"a":%q,"b":%q,"c":%q,"d":%q,"e":%d,"p":%s}`,
				colour(i%10), colour(i/10%10), colour(i/100%10), colour(i/1000%10), i/10000, decimal((i+v)%7))
		})},
		hardCase{name: "duplicates", changed: n, values: mixed(func(_, v int) string { return prices(0, v) })},
		hardCase{name: "scalars", added: n / 2, removed: n / 2, reordered: 1, values: mixed(func(i, v int) string { return strconv.Itoa(i + v*n/2) })},
		hardCase{name: "nothing in common", added: n, removed: n, values: mixed(func(i, v int) string {
			return fmt.Sprintf(`{"ref":"AB-%d","size":%q,"brand":"Acme","p":%s}`, i+v*n, sizes[i%5], decimal(i%50))
		})},
		hardCase{name: "a field added to all", added: n, reordered: 1, values: mixed(func(i, v int) string {
			return strings.Replace(prices(i, 0), "{", `{"tax":`+strconv.Itoa(i)+",", v)
		})},
		hardCase{name: "twenty fields, of which any one changes", changed: n, reordered: 1, values: mixed(func(i, v int) string {
			fields := make([]string, 20)
			for f := range fields {
				value := i % (3 + f*f*f)
				if f == i%20 {
					value += v
				}
				fields[f] = fmt.Sprintf(`"f%d":"V-%d"`, f, value)
			}
			return "{" + strings.Join(fields, ",") + "}"
		})},
		hardCase{name: "keyed by SKU", changed: n, values: func() (string, string) {
			before, after := each(func(i, v int) string { return fmt.Sprintf(`"AB-%d":%s`, i, prices(i, v)) })
			return "{" + strings.Join(before, ",") + "}", "{" + strings.Join(shuffled(after, 1), ",") + "}"
		}},
		hardCase{name: "one large nested list at the greatest depth", changed: n, reordered: 1, values: func() (string, string) {
			const levels = catalog.MaxDepth/2 - 1
			open, end := strings.Repeat(`[{"name":"Other"},{"name":"Group","in":`, levels), strings.Repeat("}]", levels)
			before, after := mixed(prices)()
			return open + before + end, open + after + end
		}},
	)
}

func (c hardCase) check(t require.TestingT, entries []diff.Entry) {
	counts := map[diff.Kind]int{}
	for _, e := range entries {
		counts[e.Kind]++
	}
	require.Equal(t, [4]int{c.changed, c.added, c.removed, c.reordered},
		[4]int{counts[diff.Changed], counts[diff.Added], counts[diff.Removed], counts[diff.Reordered]}, "changed, added, removed and reordered")
}

func TestLongListsGiveOnlyTheirRealDifferences(t *testing.T) {
	t.Parallel()
	for _, c := range hardCases(1000) {
		t.Run(c.name, func(t *testing.T) {
			before, after := c.values()
			c.check(t, compare(t, before, after))
		})
	}
}

// BenchmarkCompare has two sizes, to show how time and memory grow.
func BenchmarkCompare(b *testing.B) {
	for _, n := range []int{2000, 20_000} {
		for _, c := range hardCases(n) {
			b.Run(fmt.Sprintf("%d/%s", n, c.name), func(b *testing.B) {
				before, after := c.values()
				b.ReportAllocs()
				var entries []diff.Entry
				for b.Loop() {
					entries = compare(b, before, after)
				}
				c.check(b, entries)
			})
		}
	}
}
