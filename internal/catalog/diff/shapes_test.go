package diff_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"joorsync/internal/catalog/catalogtest"
)

func TestMain(m *testing.M) {
	catalogtest.Seed()
	m.Run()
}

// shape is one way to write a list of entries. Only the first is the simulator's; the others are made up.
type shape struct {
	name string
	// entry returns the JSON of entry i, around the two values that may change.
	entry func(i int, values [2]string) string
	// value returns the nth value that those two fields can have.
	value  func(n int) string
	fields [2]string // their names
	where  func(i int) []string
}

var (
	currencies = []string{"USD", "EUR", "GBP", "JPY"}
	sizes      = []string{"XS", "S", "M", "L", "XL"}
)

// colour returns a different word for each n.
func colour(n int) string {
	shades := []string{"Camel", "Navy", "Olive", "Écru", "Salt & Pepper"}
	if n < len(shades) {
		return shades[n]
	}
	return shades[n%len(shades)] + " " + strconv.Itoa(n/len(shades))
}

func decimal(n int) string { return fmt.Sprintf("%d.50", 60+n) }

var shapes = []shape{
	{
		name: "the simulator's prices",
		entry: func(i int, v [2]string) string {
			return fmt.Sprintf(`{"color":%q,"currency":%q,"wholesale_value":%s,"retail_value":%s}`, colour(i/4), currencies[i%4], v[0], v[1])
		},
		value:  func(n int) string { return strconv.Quote(decimal(n)) },
		fields: [2]string{"wholesale_value", "retail_value"},
		where:  func(i int) []string { return []string{colour(i / 4), currencies[i%4]} },
	},
	{
		name: "codes, cents and many shared fields",
		entry: func(i int, v [2]string) string {
			return fmt.Sprintf(`{"ref":"AB-%d","brand":"Acme","season":"Fall","origin":"Peru","active":true,"note":null,"cost":{"cents":%s},"stock":%s}`, i, v[0], v[1])
		},
		value:  func(n int) string { return strconv.Itoa(100 + n) },
		fields: [2]string{"cost.cents", "stock"},
		where:  func(i int) []string { return []string{fmt.Sprintf("AB-%d", i)} },
	},
	{
		name: "numeric IDs",
		entry: func(i int, v [2]string) string {
			return fmt.Sprintf(`{"pk":%d,"net":%s,"gross":%s}`, 5000+i, v[0], v[1])
		},
		value:  decimal,
		fields: [2]string{"net", "gross"},
		where:  func(i int) []string { return []string{strconv.Itoa(5000 + i)} },
	},
	{
		name: "nested lists",
		entry: func(i int, v [2]string) string {
			return fmt.Sprintf(`{"shade":{"label":%q},"runs":[{"fit":%q,"markets":[{"iso":"EUR","net":%s,"gross":%s},{"iso":"USD","net":1.5,"gross":2.5}]}]}`,
				colour(i), sizes[i%5], v[0], v[1])
		},
		value:  decimal,
		fields: [2]string{"runs.markets.net", "runs.markets.gross"},
		where:  func(i int) []string { return []string{colour(i), sizes[i%5], "EUR"} },
	},
}

// stock is the entries of a list, by number, with the numbers of their two values.
type stock map[int][2]int

// newStock gives each of n entries values of its own, which are step above those of entry 0.
func newStock(n, step int) stock {
	s := stock{}
	for i := range n {
		s[i] = [2]int{i + step, i + step}
	}
	return s
}

// entries writes a stock in order.
func (s shape) entries(of stock) (entries []string) {
	for _, i := range slices.Sorted(maps.Keys(of)) {
		entries = append(entries, s.entry(i, [2]string{s.value(of[i][0]), s.value(of[i][1])}))
	}
	return entries
}

func list(entries []string) string { return "[" + strings.Join(entries, ",") + "]" }

func shuffled(entries []string, seed uint64) []string {
	entries = slices.Clone(entries)
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
	return entries
}
