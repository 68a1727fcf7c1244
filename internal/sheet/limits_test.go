package sheet_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"joorsync/internal/sheet"
	"joorsync/internal/sheet/sheettest"
)

func TestLongTextGoesOnInTheNextColumn(t *testing.T) {
	t.Parallel()
	// The dress takes two UTF-16 units, and would straddle the end of the first cell.
	first, second := strings.Repeat("é", 32766), "👗"+strings.Repeat("x", 32765)
	products := madeUp(
		parts{core: toJSON(t, map[string]string{"story": first + second + "=end"})},
		parts{core: toJSON(t, map[string]string{"story": first + "."})})

	path, notes := save(t, sheet.WriteProducts, asXLSX, products)
	assertLines(t, sheettest.Read(t, path)["products"].Shown(), 3,
		"story|story (continued)|story (continued) (2)", first+"|"+second+"|=end", first+".||")
	assert.Equal(t, []string{`In products, some text in the column "story" is longer than a cell of Excel can hold. ` +
		`It goes on to the right, from the column "story (continued)".`}, notes)

	path, _ = save(t, sheet.WriteProducts, asCSV, madeUp(parts{core: toJSON(t, map[string]string{"story": "=" + first[2:] + "=end"})}))
	assertLines(t, sheettest.ReadCSV(t, path), 5, "story|story (continued)", "'="+first[2:]+"|'=end")
}

func TestTheRestOfALongHeaderIsInANote(t *testing.T) {
	t.Parallel()
	key := strings.Repeat("k", 32767)
	path, notes := save(t, sheet.WriteProducts, asXLSX, madeUp(parts{colors: `[{"` + key + `end": 1}]`}))
	assertList(t, sheettest.Read(t, path)["colors"], key, "1")
	require.Len(t, notes, 1)
	assert.Contains(t, notes[0], `The rest of it is "end".`)
}

func TestColumnsPastExcelsLimitGoOnInAnotherSheet(t *testing.T) {
	t.Parallel()
	core := map[string]int{}
	for i := range 16384 {
		core[fmt.Sprintf("f%05d", i)] = i
	}
	path, notes := save(t, sheet.WriteProducts, asXLSX, madeUp(parts{core: toJSON(t, core)}))
	book := sheettest.Read(t, path)
	assert.Equal(t, "A1:XFD2", book["products"].Filter)
	assertLines(t, book["products"].Shown(), 16382, "f16380|f16381", "16380|16381")
	assertLines(t, book["products (2)"].Shown(), 0, "account|product_id|f16382|f16383|version_at (UTC)", "main|1|16382|16383|2027-01-04 12:00:00")
	assert.Equal(t, []string{"The 16,387 columns of products are more than a sheet of Excel can hold. " +
		"They go on in products (2), with the same rows in the same order."}, notes)
}

func TestRowsPastTheLimitGoOnInAnotherSheet(t *testing.T) {
	t.Parallel()
	products := madeUp(parts{images: `[1, 2, 3, 4, 5]`, colors: `[1, 2]`, prices: `[{"a": 1, "b": 2}, {"a": 3, "b": 4}, {"a": 5, "b": 6}]`})
	path, notes := save(t, sheet.WriteProducts, asXLSX.WithLimits(3, 100, 100), products)
	book := sheettest.Read(t, path)
	assertList(t, book["images"], "(value)", "1", "2")
	assertList(t, book["images (2)"], "(value)", "3", "4")
	assertList(t, book["images (3)"], "(value)", "5")
	assert.Equal(t, "A1:D2", book["images (3)"].Filter)
	assert.NotContains(t, book, "colors (2)", "a sheet that is exactly full needs no other")
	assert.Equal(t, []string{
		"The 5 rows of images are more than a sheet of Excel can hold. They go on in images (2), images (3).",
		"The 3 rows of prices are more than a sheet of Excel can hold. They go on in prices (2).",
	}, notes)

	path, notes = save(t, sheet.WriteProducts, asCSV.WithLimits(3, 6, 100), products)
	assert.Len(t, sheettest.ReadCSV(t, path), 12)
	assert.Contains(t, notes[0], "has all 12 rows, but Excel opens only the first 3.")
	assert.Contains(t, notes[1], "has all 9 columns, but Excel opens only the first 6.")
}

func TestATableCanBeBothTooLongAndTooWide(t *testing.T) {
	t.Parallel()
	entry := `{"a": %d, "b": 0, "c": 0, "d": %[1]d}`
	products := madeUp(parts{prices: "[" + fmt.Sprintf(entry, 1) + "," + fmt.Sprintf(entry, 2) + "]"})
	path, notes := save(t, sheet.WriteProducts, asXLSX.WithLimits(2, 6, 100), products)
	book := sheettest.Read(t, path)
	assertList(t, book["prices"], "a|b|c", "1|0|0")
	assertList(t, book["prices (2)"], "a|b|c", "2|0|0")
	assertList(t, book["prices (3)"], "d", "1")
	assertList(t, book["prices (4)"], "d", "2")
	assert.Len(t, notes, 3)
}
