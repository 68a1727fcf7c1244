package sheet_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"joorsync/internal/sheet"
)

var manyProducts = slices.Repeat(madeUp(parts{images: `[1, 2]`}), 1100)

func TestProgressRisesFromNoRowsToAll(t *testing.T) {
	t.Parallel()
	for _, o := range []sheet.Options{asXLSX, asCSV} {
		var written []int
		o.Progress = func(rowsWritten, rowsInAll int) {
			written = append(written, rowsWritten)
			assert.Equal(t, 3300, rowsInAll)
		}
		save(t, sheet.WriteProducts, o, manyProducts)
		assert.Equal(t, []int{0, 1000, 2000, 3000, 3300}, written)
	}
}

type fullDisk struct{}

var errFullDisk = errors.New("the disk is full")

func (fullDisk) Write([]byte) (int, error) { return 0, errFullDisk }

func TestAFailureIsReturnedAndLeavesNoTemporaryFile(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	for _, o := range []sheet.Options{asXLSX, asCSV} {
		for _, products := range [][]sheet.Product{nil, manyProducts} {
			_, err := sheet.WriteProducts(t.Context(), fullDisk{}, o, sequence(products))
			require.ErrorIs(t, err, errFullDisk)
		}

		_, err := sheet.WriteProducts(t.Context(), io.Discard, o, func(yield func(sheet.Product, error) bool) { yield(sheet.Product{}, io.ErrClosedPipe) })
		require.ErrorIs(t, err, io.ErrClosedPipe)

		_, err = sheet.WriteProducts(t.Context(), io.Discard, o, sequence(madeUp(parts{prices: `[{`})))
		require.ErrorContains(t, err, "prices of product 1 in account main")

		_, err = sheet.WriteChanges(t.Context(), io.Discard, o, sequence([]sheet.Change{change("core", "name", `1`, `[`)}))
		require.ErrorContains(t, err, "of product 007 in account main")

		ctx, cancel := context.WithCancel(t.Context())
		o.Progress = func(int, int) { cancel() }
		_, err = sheet.WriteProducts(ctx, io.Discard, o, sequence(manyProducts))
		require.ErrorIs(t, err, context.Canceled)
	}
	left, err := os.ReadDir(folder)
	require.NoError(t, err)
	assert.Empty(t, left)

	_, err = sheet.WriteProducts(t.Context(), io.Discard, sheet.Options{Format: ".xls"}, sequence(manyProducts))
	require.ErrorContains(t, err, "use .xlsx or .csv")
}

// This test is not parallel, since it measures the memory of the whole process.
func TestMemoryDoesNotGrowWithTheCatalog(t *testing.T) {
	heapAtTheEnd := func(count int) (bytes int64) {
		o := asXLSX
		o.Progress = func(written, total int) {
			if written == total {
				var stats runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&stats)
				bytes = int64(stats.HeapAlloc)
			}
		}
		_, err := sheet.WriteProducts(t.Context(), io.Discard, o, func(yield func(sheet.Product, error) bool) {
			for i := 0; i < count && yield(madeUp(parts{colors: fmt.Sprintf(`[{"skus": {"S-%d": {"ean": "%[1]d"}}}]`, i)})[0], nil); {
				i++
			}
		})
		require.NoError(t, err)
		return bytes
	}
	small := heapAtTheEnd(5_000)
	assert.Less(t, heapAtTheEnd(50_000)-small, int64(1<<20))
}

func TestEveryValueOfAnyShapeIsWrittenAndNoneIsMultiplied(t *testing.T) {
	t.Parallel()
	keys := strings.Fields("a A b a.b account part (value) (key) s1 s2 s3 c d e f g h")
	rapid.Check(t, func(t *rapid.T) {
		scalars, nodes := 0, 0
		var value func(depth int) string
		value = func(depth int) string {
			nodes++
			var children []string
			switch kind := rapid.IntRange(0, min(depth, 1)*3+1).Draw(t, "kind"); kind {
			case 0:
				scalars++
				return fmt.Sprintf(`"<%d>"`, scalars)
			case 1:
				return "null"
			case 2:
				for range rapid.IntRange(0, 3).Draw(t, "entries") {
					children = append(children, value(depth-1))
				}
				return "[" + strings.Join(children, ",") + "]"
			default:
				for _, key := range rapid.SliceOfNDistinct(rapid.SampledFrom(keys), 0, 4, rapid.ID).Draw(t, "keys") {
					children = append(children, fmt.Sprintf("%q: %s", key, value(depth-1)))
				}
				return "{" + strings.Join(children, ",") + "}"
			}
		}
		var all []parts
		for range rapid.IntRange(1, 6).Draw(t, "products") {
			all = append(all, parts{core: value(4), colors: value(4)})
		}
		var file strings.Builder
		_, err := sheet.WriteProducts(t.Context(), &file, asCSV, sequence(madeUp(all...)))
		require.NoError(t, err)
		for i := range scalars {
			require.Contains(t, file.String(), fmt.Sprintf("<%d>", i+1))
		}
		require.LessOrEqual(t, strings.Count(file.String(), "\r\n")-1, nodes, "there are more rows than values")
	})
}
