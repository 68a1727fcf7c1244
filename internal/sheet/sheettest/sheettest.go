// Package sheettest reads spreadsheets back for tests, with programs that did not write them.
package sheettest

import (
	"bytes"
	_ "embed" // for read.py
	"encoding/csv"
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/testenv"
)

// Sheet is one sheet of a workbook.
type Sheet struct {
	Position   int // among the sheets, from 0
	Header     []string
	BoldHeader bool
	Widths     []float64
	Freeze     string   // the first cell that scrolls, such as "A2"
	Filter     string   // the range, such as "A1:F9"
	Rows       [][]Cell // below the header, each with a cell for every column
}

// Type is the type of a cell.
type Type string

// The types.
const (
	Blank  Type = ""
	Text   Type = "text"
	Number Type = "number"
	Time   Type = "time"
)

// Cell is one cell. Only the field that its type names is set.
type Cell struct {
	Type   Type
	Text   string
	Number float64
	Time   time.Time // a cell has no zone, so this is what its clock shows, as UTC
	Format string    // such as "0.00"
}

// String is the cell as Excel shows it.
func (c Cell) String() string {
	switch c.Type {
	case Number:
		_, decimals, _ := strings.Cut(c.Format, ".")
		return strconv.FormatFloat(c.Number, 'f', len(decimals), 64)
	case Time:
		return c.Time.Round(time.Second).Format(time.DateTime)
	}
	return c.Text
}

// Column returns the cells under a header, and fails the test if there is no such header.
func (s Sheet) Column(t testing.TB, header string) (cells []Cell) {
	t.Helper()
	require.Contains(t, s.Header, header)
	index := slices.Index(s.Header, header)
	for _, row := range s.Rows {
		cells = append(cells, row[index])
	}
	return cells
}

// Shown returns the header and the rows as Excel shows them.
func (s Sheet) Shown() [][]string {
	lines := [][]string{s.Header}
	for _, row := range s.Rows {
		line := make([]string, len(row))
		for i, cell := range row {
			line[i] = cell.String()
		}
		lines = append(lines, line)
	}
	return lines
}

//go:embed read.py
var script string

// python is a Python that has openpyxl. Debian's package serves only /usr/bin/python3, which
// need not be the first on PATH. If there is none, it is a name that says what is missing.
var python = sync.OnceValue(func() string {
	for _, name := range []string{"/usr/bin/python3", "python3"} {
		if exec.Command(name, "-c", "import openpyxl").Run() == nil {
			return name
		}
	}
	return "python3 with openpyxl"
})

// Read reads a workbook with openpyxl, and returns its sheets by name. It fails the test if any
// cell is a formula. Without openpyxl it skips or fails, as testenv.Tool does.
func Read(t testing.TB, path string) (sheets map[string]Sheet) {
	t.Helper()
	var stderr bytes.Buffer
	command := exec.CommandContext(t.Context(), testenv.Tool(t, python()), "-W", "error::UserWarning", "-c", script, path)
	command.Stderr = &stderr
	output, err := command.Output()
	require.NoError(t, err, "openpyxl: %s", &stderr)
	require.NoError(t, json.Unmarshal(output, &sheets))
	return sheets
}

// ReadCSV returns the header and rows of a CSV file. It fails the test unless the file begins
// with a byte order mark and ends with CRLF.
func ReadCSV(t testing.TB, path string) [][]string {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	content, hasMark := bytes.CutPrefix(content, []byte("\uFEFF"))
	require.True(t, hasMark, "the file has no byte order mark")
	require.True(t, bytes.HasSuffix(content, []byte("\r\n")), "the file does not end with CRLF")
	lines, err := csv.NewReader(bytes.NewReader(content)).ReadAll()
	require.NoError(t, err)
	return lines
}
