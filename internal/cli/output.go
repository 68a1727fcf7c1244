package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"golang.org/x/term"
)

// printJSON writes a command's --json output.
func printJSON(value any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// printf escapes control characters, so that text from outside cannot control the terminal.
func printf(format string, args ...any) {
	fmt.Print(printableLines(fmt.Sprintf(format, args...)))
}

// notef is printf to standard error, for progress and warnings.
func notef(format string, args ...any) {
	fmt.Fprint(os.Stderr, printableLines(fmt.Sprintf(format, args...)))
}

// table is rows of cells.
type table [][]string

func (t *table) add(cells ...string) { *t = append(*t, cells) }

// addLines adds a row for each line, or one with "-" if there are none. Only the first row has the labels.
func (t *table) addLines(lines []string, labels ...string) {
	for _, line := range orElse(lines, "-") {
		t.add(append(slices.Clone(labels), line)...)
		labels = make([]string, len(labels))
	}
}

// withAccountsIf drops the first column, which has the accounts, unless there are several to tell apart.
func (t table) withAccountsIf(several bool) table {
	for i := 0; !several && i < len(t); i++ {
		t[i] = t[i][1:]
	}
	return t
}

// orElse returns the lines, or one placeholder if there are none.
func orElse(lines []string, placeholder string) []string {
	if len(lines) == 0 {
		return []string{placeholder}
	}
	return lines
}

// printTable writes rows in aligned columns, one line for each.
func printTable(rows table) {
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = printable(cell)
		}
		_, _ = fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
	_ = w.Flush()
}

// printableLines escapes every control character except the line break.
func printableLines(text string) string {
	var out strings.Builder
	for _, r := range text {
		if (unicode.IsControl(r) && r != '\n') || unicode.Is(unicode.Bidi_Control, r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// printable is printableLines for text that must stay on one line.
func printable(text string) string { return strings.ReplaceAll(printableLines(text), "\n", `\n`) }

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }
