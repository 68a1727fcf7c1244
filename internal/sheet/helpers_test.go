package sheet_test

import (
	"context"
	"encoding/json"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"joorsync/internal/catalog"
	"joorsync/internal/joorsim"
	"joorsync/internal/sheet"
	"joorsync/internal/sheet/sheettest"
)

var (
	asXLSX = sheet.Options{Format: sheet.XLSX}
	asCSV  = sheet.Options{Format: sheet.CSV}
	noon   = time.Date(2027, time.January, 4, 12, 0, 0, 0, time.UTC)
)

// parts is the JSON of a product. Every shape that a test spells out is made up, and is not JOOR's.
type parts struct{ core, images, colors, prices, collections string }

// madeUp numbers the products from 1, and calls each of them Coat.
func madeUp(all ...parts) (products []sheet.Product) {
	for i, p := range all {
		products = append(products, sheet.Product{
			Account: "main", ProductID: strconv.Itoa(i + 1), Name: "Coat", VersionAt: noon,
			Parts: [catalog.NumParts][]byte{[]byte(p.core), []byte(p.images), []byte(p.colors), []byte(p.prices), []byte(p.collections)},
		})
	}
	return products
}

func toJSON[T any](t testing.TB, value T) string {
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

// simulated returns a product of the simulator as the mirror would hold it.
func simulated(t testing.TB, p joorsim.Product) sheet.Product {
	core := p
	core.Images, core.Colors, core.Prices, core.Collections = nil, nil, nil, nil
	var fields map[string]json.RawMessage
	require.NoError(t, json.Unmarshal([]byte(toJSON(t, core)), &fields))
	delete(fields, "id")
	delete(fields, "version_at")
	product := madeUp(parts{toJSON(t, fields), toJSON(t, p.Images), toJSON(t, p.Colors), toJSON(t, p.Prices), toJSON(t, p.Collections)})[0]
	product.ProductID, product.Name = p.ID, p.Name
	return product
}

func sequence[T any](items []T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for _, item := range items {
			if !yield(item, nil) {
				return
			}
		}
	}
}

type writeFunc[T any] func(context.Context, io.Writer, sheet.Options, iter.Seq2[T, error]) ([]string, error)

func save[T any](t *testing.T, write writeFunc[T], o sheet.Options, items []T) (path string, notes []string) {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "out"+string(o.Format)))
	require.NoError(t, err)
	notes, err = write(t.Context(), file, o, sequence(items))
	require.NoError(t, err)
	require.NoError(t, file.Close())
	return file.Name(), notes
}

// workbookOf writes products that meet none of Excel's limits, and reads them back.
func workbookOf(t *testing.T, all ...parts) map[string]sheettest.Sheet {
	t.Helper()
	path, notes := save(t, sheet.WriteProducts, asXLSX, madeUp(all...))
	assert.Empty(t, notes)
	return sheettest.Read(t, path)
}

// assertLines compares lines, less their first columns, with cells that are joined by "|".
func assertLines(t *testing.T, lines [][]string, skipColumns int, want ...string) {
	t.Helper()
	var got []string
	for _, line := range lines {
		got = append(got, strings.Join(line[skipColumns:], "|"))
	}
	assert.Equal(t, want, got)
}

// assertList compares a list's sheet, less the account, ID and name of the product.
func assertList(t *testing.T, list sheettest.Sheet, want ...string) {
	t.Helper()
	assertLines(t, list.Shown(), 3, want...)
}
