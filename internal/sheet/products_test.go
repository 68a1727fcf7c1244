package sheet_test

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"joorsync/internal/joorsim"
	"joorsync/internal/sheet"
	"joorsync/internal/sheet/sheettest"
)

func TestTheSimulatorsCatalogIsReadBackWhole(t *testing.T) {
	t.Parallel()
	var products []sheet.Product
	want := map[string][][]string{
		"products":    {{"account", "product_id", "name", "categories", "order_minimum", "product_identifier", "version_at (UTC)", "description"}},
		"images":      {{"account", "product_id", "product_name", "position", "url"}},
		"colors":      {{"account", "product_id", "product_name", "hex", "name", "skus.barcode", "skus.size", "skus.sku_identifier"}},
		"prices":      {{"account", "product_id", "product_name", "color", "currency", "retail_value", "wholesale_value"}},
		"collections": {{"account", "product_id", "product_name", "id", "name"}},
	}
	simulator := joorsim.NewCatalog(1, 30, nil)
	for _, id := range simulator.IDs() {
		p, _ := simulator.Product(id)
		products = append(products, simulated(t, p))
		expect := func(name string, cells ...string) {
			want[name] = append(want[name], append([]string{"main", p.ID, p.Name}, cells...))
		}
		expect("products", strings.Join(p.Categories, ", "), strconv.Itoa(p.OrderMinimum), p.Identifier, "2027-01-04 12:00:00", p.Description)
		for _, image := range p.Images {
			expect("images", strconv.Itoa(image.Position), image.URL)
		}
		for _, color := range p.Colors {
			for _, sku := range color.SKUs {
				expect("colors", color.Hex, color.Name, sku.Barcode, sku.Size, sku.Identifier)
			}
		}
		for _, price := range p.Prices {
			expect("prices", price.Color, price.Currency, price.Retail, price.Wholesale)
		}
		for _, collection := range p.Collections {
			expect("collections", collection.ID, collection.Name)
		}
	}

	path, notes := save(t, sheet.WriteProducts, asXLSX, products)
	assert.Empty(t, notes)
	book := sheettest.Read(t, path)
	require.Len(t, book, len(want))
	var numbers []string
	for position, name := range []string{"products", "images", "colors", "prices", "collections"} {
		got := book[name]
		assert.Equal(t, want[name], got.Shown())
		assert.Equal(t, position, got.Position)
		assert.True(t, got.BoldHeader)
		assert.Equal(t, "A2", got.Freeze)
		assert.Equal(t, fmt.Sprintf("A1:%c%d", 'A'+len(got.Header)-1, len(want[name])), got.Filter)
		for i, cell := range got.Rows[0] {
			assert.Greater(t, got.Widths[i], float64(min(59, max(len(got.Header[i]), len([]rune(cell.String()))))))
			assert.LessOrEqual(t, got.Widths[i], 60.0)
			if cell.Type == sheettest.Number {
				numbers = append(numbers, got.Header[i])
			}
		}
	}
	assert.Equal(t, []string{"order_minimum", "position", "retail_value", "wholesale_value"}, numbers)
}

func TestSiblingListsAreNeverMultiplied(t *testing.T) {
	t.Parallel()
	book := workbookOf(t, parts{colors: `[
		{"variants": [{"size": "S", "codes": [{"ean": "a"}, {"ean": "b"}]}, {"size": "M", "codes": []}],
		 "photos": [{"file": "1.jpg"}, {"file": "2.jpg"}], "title": "Camel", "swatch": {"rgb": "C19A6B"}, "tags": ["new", "warm"]},
		{"title": "Navy", "variants": [], "swatch": null}]`})
	assertList(t, book["colors"],
		"swatch.rgb|tags|title|photos.file|variants.size|variants.codes.ean",
		"C19A6B|new, warm|Camel||S|a",
		"C19A6B|new, warm|Camel||S|b",
		"C19A6B|new, warm|Camel||M|",
		"C19A6B|new, warm|Camel|1.jpg||",
		"C19A6B|new, warm|Camel|2.jpg||",
		"||Navy|||")
}

func TestAListInCoreIsACellOrASheet(t *testing.T) {
	t.Parallel()
	book := workbookOf(t, parts{core: `{"tags": ["a, b", "c", "", 5], "traits": [{"k": "Fit", "v": "Slim"}, {"k": "Wash", "v": "Cold"}],
		"care/use: what the label says [en]": [{"text": "Dry flat"}], "history": [{"year": 1999}], "Prices": [{"x": 1}]}`})
	assertLines(t, book["products"].Shown(), 2, "tags|version_at (UTC)", `"a, b", c, "", 5|2027-01-04 12:00:00`)
	assertList(t, book["traits"], "traits.k|traits.v", "Fit|Slim", "Wash|Cold")
	assertList(t, book["care_use_ what the label"], "care/use: what the label says [en].text", "Dry flat")
	assertList(t, book["history (2)"], "history.year", "1999")
	assertList(t, book["Prices (2)"], "Prices.x", "1")
}

func TestMixedTypesAllFindAColumn(t *testing.T) {
	t.Parallel()
	book := workbookOf(t,
		parts{images: `["1.jpg", "2.jpg"]`, colors: `["Red", {"fit": "slim"}, {"fit": {"eu": true}}, {"fit": [{"n": 1}, 2]}, [3, 4], null]`, prices: `{"net": 5}`},
		parts{images: `[]`, colors: `[{"late": "x", "never": null}]`, prices: `null`, collections: `"Fall"`})
	assertList(t, book["images"], "(value)", "1.jpg", "2.jpg")
	assertList(t, book["colors"],
		"(value)|fit|fit.eu|late|never|fit.(value)|fit.n",
		"Red||||||", "|slim|||||", "||true||||", "||||||1", "|||||2|", "3, 4||||||", "||||||", "|||x|||")
	assertList(t, book["prices"], "net", "5")
	assertList(t, book["collections"], "(value)", "Fall")
}

func TestAnObjectKeyedByIDBecomesRows(t *testing.T) {
	t.Parallel()
	t.Run("keys like IDs, in one product", func(t *testing.T) {
		book := workbookOf(t, parts{
			core:   `{"address": {"line1": "a", "line2": "b"}}`,
			colors: `[{"title": "Red", "skus": {"007": {"size": "S"}, "008": {"size": "M"}}}]`,
			prices: `{"A-1": {"USD": "60.00", "EUR": "55.00"}}`,
		})
		assertList(t, book["colors"], "title|skus.(key)|skus.size", "Red|007|S", "Red|008|M")
		assertList(t, book["prices"], "(key)|EUR|USD", "A-1|55.00|60.00")
		assert.Subset(t, book["products"].Header, []string{"address.line1", "address.line2"})
	})
	t.Run("keys that never repeat", func(t *testing.T) {
		var all []parts
		want := []string{"stock.(key)|stock.(value)"}
		for i, key := range strings.Split("abcdefghi", "") {
			all = append(all, parts{core: fmt.Sprintf(`{"stock": {%q: %d}}`, key, i)})
			want = append(want, fmt.Sprintf("%s|%d", key, i))
		}
		assertList(t, workbookOf(t, all...)["stock"], want...)
	})
	t.Run("names that repeat, each with an object", func(t *testing.T) {
		var entries []string
		want := []string{"(key)|n"}
		for i, key := range strings.Split("abcdefghi", "") {
			entries = append(entries, fmt.Sprintf(`%q: {"n": %d}`, key, i))
			want = append(want, fmt.Sprintf("%s|%d", key, i))
		}
		product := parts{colors: "{" + strings.Join(entries, ",") + "}"}
		assertList(t, workbookOf(t, product, product)["colors"], append(want, want[1:]...)...)
	})
	t.Run("many keys, at two depths", func(t *testing.T) {
		var all []parts
		want := []string{"(key)|(key) (2)|(value)"}
		for i := range 500 {
			all = append(all, parts{prices: fmt.Sprintf(`{"shade%d": {"sku%d": "%d.50"}, "all": {"any": "1.00"}}`, i, i, i)})
			want = append(want, fmt.Sprintf("shade%d|sku%d|%d.50", i, i, i), "all|any|1.00")
		}
		assertList(t, workbookOf(t, all...)["prices"], want...)
	})
}

func TestNoTwoColumnsShareAName(t *testing.T) {
	t.Parallel()
	book := workbookOf(t, parts{
		core:   `{"account": "a", "core": {"account": "b"}, "a.b": "c", "a": {"b": "d"}, "": "e", "Fit": "f", "fit": "g"}`,
		colors: `[{"product_id": "h", "Product_Name": "i"}]`,
	})
	assertLines(t, book["products"].Shown(), 0,
		`account|product_id|""|a.b|"a.b"|core.account|core.account (2)|Fit|fit (2)|version_at (UTC)`,
		"main|1|e|d|c|a|b|f|g|2027-01-04 12:00:00")
	assertList(t, book["colors"], "colors.product_id|colors.Product_Name", "h|i")
}

func TestTimesAreCellsInTheZoneThatTheHeaderNames(t *testing.T) {
	t.Parallel()
	paris, err := time.LoadLocation("Europe/Paris")
	require.NoError(t, err)
	products := madeUp(parts{}, parts{}, parts{})
	products[1].DeletedAt = time.Date(2027, time.July, 1, 22, 30, 59, 900e6, time.UTC)
	products[2].VersionAt = time.Date(1800, time.May, 1, 0, 0, 0, 0, paris)

	path, _ := save(t, sheet.WriteProducts, sheet.Options{Format: sheet.XLSX, Zone: paris}, products)
	got := sheettest.Read(t, path)["products"]
	assertLines(t, got.Shown(), 2,
		"version_at (Europe/Paris)|deleted_at (Europe/Paris)",
		"2027-01-04 13:00:00|", "2027-01-04 13:00:00|2027-07-02 00:30:59", "1800-05-01 00:00:00|")
	assert.Equal(t, sheettest.Time, got.Rows[1][3].Type)
	assert.Equal(t, sheettest.Text, got.Rows[2][2].Type, "Excel's calendar begins in 1900")

	path, _ = save(t, sheet.WriteProducts, sheet.Options{Format: sheet.CSV, Zone: time.FixedZone("", 9*60*60)}, products[:1])
	assertLines(t, sheettest.ReadCSV(t, path), 4, "version_at (+0900)", "2027-01-04 21:00:00")
}

func TestNoProductsGiveSheetsWithOnlyAHeader(t *testing.T) {
	t.Parallel()
	book := workbookOf(t)
	assert.Len(t, book, 5)
	assertLines(t, book["products"].Shown(), 0, "account|product_id|version_at (UTC)")
	assertLines(t, book["prices"].Shown(), 0, "account|product_id|product_name")
}

func TestACSVFileHasEachProductFollowedByItsEntries(t *testing.T) {
	t.Parallel()
	path, notes := save(t, sheet.WriteProducts, asCSV, madeUp(
		parts{core: `{"fabric": "Crêpe", "traits": [{"v": "Slim"}]}`, colors: `[{"name": "Écru", "skus": [{"size": "007"}, {"size": "3-4"}]}]`, prices: `[{"net": "-6.50"}]`},
		parts{core: `{"part": "top"}`, images: `["1.jpg"]`}))
	assertLines(t, sheettest.ReadCSV(t, path), 0,
		"account|product_id|product_name|part|fabric|core.part|version_at (UTC)|images.(value)|colors.name|colors.skus.size|prices.net|traits.v",
		"main|1|Coat|product|Crêpe||2027-01-04 12:00:00|||||",
		"main|1|Coat|colors|||||Écru|007||",
		"main|1|Coat|colors|||||Écru|3-4||",
		"main|1|Coat|prices|||||||-6.50|",
		"main|1|Coat|traits||||||||Slim",
		"main|2|Coat|product||top|2027-01-04 12:00:00|||||",
		"main|2|Coat|images||||1.jpg||||")
	require.Len(t, notes, 1)
	assert.Contains(t, notes[0], "007 becomes 7")
}

// BenchmarkWriteProducts writes 20,000 of the simulator's products. It takes them in turn
// from 2,000, so that the input is a small part of the process's memory.
func BenchmarkWriteProducts(b *testing.B) {
	simulator := joorsim.NewCatalog(1, 2000, nil)
	var products []sheet.Product
	for _, id := range simulator.IDs() {
		p, _ := simulator.Product(id)
		products = append(products, simulated(b, p))
	}
	for _, o := range []sheet.Options{asXLSX, asCSV} {
		b.Run(string(o.Format[1:]), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_, err := sheet.WriteProducts(b.Context(), io.Discard, o, sequence(slices.Repeat(products, 10)))
				require.NoError(b, err)
			}
		})
	}
}
