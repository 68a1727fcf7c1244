package joor

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"joorsync/internal/catalog"
)

func product(id int) string {
	return fmt.Sprintf(`{"data":[],"id":"%d","version_at":"2026-03-01T12:00:00Z","name":"Écru ]} \" coat"}`, id)
}

// layouts holds products 1 and 2 in each format.
var layouts = map[string]string{
	"array":    "[" + product(1) + ",\n" + product(2) + "]",
	"envelope": `{"errors":[],"meta":{"data":[0]},"data":[` + product(1) + "," + product(2) + `],"next":null}`,
	"lines":    product(1) + "\r\n\r\n" + product(2),
	"indented": strings.ReplaceAll(product(1)+"\n"+product(2), `{"`, "{\n  \""),
	"pages":    `{"data":[` + product(1) + `]}{"data":[` + product(2) + `]}`,
}

// readAll returns each row's product ID, or its position if it is bad.
func readAll(r io.Reader) (got []string, err error) {
	_, err = assumed.ReadFile(r, func(row Row) error {
		event, err := assumed.Product(row)
		if err != nil {
			event.ProductID = fmt.Sprint("bad ", row.Position)
		}
		got = append(got, event.ProductID)
		return nil
	})
	return got, err
}

// readUpTo reads an endless file as far as a row.
func readUpTo(t testing.TB, r io.Reader, position int) {
	_, err := assumed.ReadFile(r, func(row Row) error {
		if row.Position == position {
			return errEnough
		}
		return nil
	})
	require.ErrorIs(t, err, errEnough)
}

func gzipped(t *testing.T, text string) string {
	t.Helper()
	var buf bytes.Buffer
	w := gzip.NewWriter(&buf)
	_, err := io.WriteString(w, text)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return buf.String()
}

func TestEveryLayoutAndEncodingGivesTheSameRows(t *testing.T) {
	t.Parallel()
	for name, plain := range layouts {
		little, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
		require.NoError(t, err)
		big, err := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(plain)
		require.NoError(t, err)
		for i, saved := range []string{
			plain, "\ufeff" + plain + "\n", "\n " + plain, little, big, gzipped(t, plain), gzipped(t, little),
			strings.ReplaceAll(plain, "\n", "\r\n"), strings.ReplaceAll(plain, "\n", "\r"),
		} {
			got, err := readAll(iotest.OneByteReader(strings.NewReader(saved)))
			require.NoError(t, err, "%s %d", name, i)
			require.Equal(t, []string{"1", "2"}, got, "%s %d", name, i)
		}
	}
}

func kindOf(err error) Kind {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Kind
	}
	return ""
}

func TestInputCutAtAnyByteIsNeverACleanEnd(t *testing.T) {
	t.Parallel()
	for name, whole := range map[string]string{
		"array": layouts["array"], "envelope": layouts["envelope"], "one line": product(1), "gzip": gzipped(t, layouts["lines"]),
	} {
		for cut := 2; cut < len(whole); cut++ {
			_, err := readAll(strings.NewReader(whole[:cut]))
			require.Equal(t, CutShort, kindOf(err), "%s cut to %q", name, whole[:cut])
		}
	}
}

func TestReadErrorIsNeverACleanEnd(t *testing.T) {
	t.Parallel()
	for name, whole := range layouts {
		for _, padding := range []int{0, headSize} {
			_, err := readAll(io.MultiReader(strings.NewReader(whole+strings.Repeat("\n", padding)), iotest.ErrReader(io.ErrClosedPipe)))
			require.Equal(t, CutShort, kindOf(err), name)
		}
	}
}

func TestBadRowIsReportedByPositionAndTheRestIsRead(t *testing.T) {
	t.Parallel()
	for input, want := range map[string][]string{
		product(1) + "\n\n{\"id\":\n" + product(2) + "\n": {"1", "bad 3", "2"},
		"{\"id\":\n" + product(2):                         {"bad 1", "2"},
		"oops\n" + product(2):                             {"bad 1", "2"},
		"[7," + product(2) + `,{"id":"3","id":"3"}]`:      {"bad 1", "2", "bad 3"},
	} {
		got, err := readAll(strings.NewReader(input))
		require.NoError(t, err, input)
		require.Equal(t, want, got)
	}
}

func TestWhatIsNotAListIsQuotedAndNeverEmpty(t *testing.T) {
	t.Parallel()
	for _, input := range []string{`{"message":"being prepared"}`, `{"data":null}`, `{"data":{"url":"x"}}`, `{}`, `<html>Sign in</html>`, `null`} {
		_, err := readAll(strings.NewReader(input))
		require.Equal(t, Unexpected, failureOf(t, err).Kind, input)
		require.ErrorContains(t, err, input)
	}
	for _, input := range []string{``, "\n", `[]`, `{"data":[]}`} {
		got, err := readAll(strings.NewReader(input))
		require.NoError(t, err, input)
		require.Empty(t, got)
	}
}

func TestWhatIsNotJSONIsCalledByItsName(t *testing.T) {
	t.Parallel()
	for input, want := range map[string]string{
		"PK\x03\x04\x14\x00\x06\x00": "an Excel workbook",
		"id,name\r\n1,Crêpe\r\n":     "such as CSV",
		"%PDF-1.7":                   "application/pdf",
		"[\x00{\x00":                 "UTF-16 without a byte order mark",
		"\x00[\x00{":                 "UTF-16 without a byte order mark",
	} {
		_, err := readAll(strings.NewReader(input))
		require.ErrorContains(t, err, want)
	}
	_, err := assumed.Product(Row{JSON: []byte(strings.Replace(product(1), "É", "\xc9", 1))})
	require.ErrorIs(t, err, ErrNotUTF8)
}

func TestBrokenArrayNamesTheRow(t *testing.T) {
	t.Parallel()
	got, err := readAll(strings.NewReader("[" + product(1) + `,{"id":},` + product(3) + "]"))
	require.ErrorContains(t, err, "not valid JSON in row 2")
	require.Equal(t, []string{"1"}, got)
}

// endless repeats its text for ever.
type endless struct {
	text string
	read int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.read%len(e.text):])
	e.read += n
	return n, nil
}

func TestRowsComeBeforeTheInputEnds(t *testing.T) {
	t.Parallel()
	const rows = 5000
	for opening, each := range map[string]string{`{"data":[`: product(1) + ",", "": product(1) + "\n"} {
		source := &endless{text: each}
		readUpTo(t, io.MultiReader(strings.NewReader(opening), source), rows)
		require.InDelta(t, rows*len(each), source.read, 3*headSize)
	}
}

func TestOversizedRowIsNotHeldInMemory(t *testing.T) {
	t.Parallel()
	filler := strings.Repeat("x", 4096)
	got, err := readAll(io.MultiReader(
		strings.NewReader(`{"id":"`), io.LimitReader(&endless{text: filler}, catalog.MaxBody+2*headSize), strings.NewReader("\"}\n"+product(2))))
	require.NoError(t, err)
	require.Equal(t, []string{"bad 1", "2"}, got)

	_, err = readAll(io.MultiReader(strings.NewReader(`[{"id":"`), &endless{text: filler}))
	require.ErrorContains(t, err, "row 1 is over the limit of 32 MiB")
}

func BenchmarkReadRows(b *testing.B) {
	row := `{"id":"1","version_at":"2026-03-01T12:00:00Z","prices":[` + strings.Repeat(`{"color":"Navy","value":"19.99"},`, 60) + `{}]}`
	for name, layout := range map[string][2]string{"envelope": {`{"data":[`, ","}, "lines": {"", "\n"}} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(row)))
			b.ReportAllocs()
			readUpTo(b, io.MultiReader(strings.NewReader(layout[0]), &endless{text: row + layout[1]}), b.N)
		})
	}
}
