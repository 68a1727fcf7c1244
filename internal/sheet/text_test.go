package sheet_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"joorsync/internal/sheet"
	"joorsync/internal/sheet/sheettest"
)

var formulas = []string{"=1+1", "+1+1", "-1+1", "@SUM(A1)", "\t=1+1", "\r=1+1", "\n=1+1", " =1+1", "＝1+1"}

// everywhere makes a product with the text as its name, as a key and as a value.
func everywhere(t *testing.T, text string) []sheet.Product {
	products := madeUp(parts{core: toJSON(t, map[string]string{text: text})})
	products[0].Name = text
	return products
}

func TestAWorkbookKeepsAnyTextAsText(t *testing.T) {
	t.Parallel()
	texts := append([]string{
		"#N/A", "'quoted", " padded ", "a\r\nb", "<b>&amp;</b>]]>", "bell\a nul\x00 \x1f \uFFFE\uFFFF", "Crêpe 亚麻 👗",
		"_x0041_", "_x005F_x0041_", "_x0041_x0042_", "_x0041\a",
	}, formulas...)
	entry := map[string]string{}
	for _, text := range texts {
		entry[text] = text
	}
	got := workbookOf(t, parts{colors: toJSON(t, entry)})["colors"] // reading fails on a formula
	for _, text := range texts {
		assert.Equal(t, []sheettest.Cell{{Type: sheettest.Text, Text: text, Format: "@"}}, got.Column(t, text))
	}
}

func TestACSVFileHasAnApostropheBeforeEachFormula(t *testing.T) {
	t.Parallel()
	for _, text := range formulas {
		path, notes := save(t, sheet.WriteProducts, asCSV, everywhere(t, text))
		lines := sheettest.ReadCSV(t, path)
		guarded := "'" + strings.NewReplacer("\r=", "\r'=", "\n=", "\n'=").Replace(text)
		assert.Equal(t, []string{guarded, guarded, guarded}, []string{lines[0][4], lines[1][2], lines[1][4]})
		assert.Contains(t, notes[0], "apostrophe")
	}
}

func TestACSVFileHasNoFormulaWhereExcelSplitsAtSemicolons(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"a;=1+1;=2":           "a;'=1+1;'=2",
		"a\n+SUM(A1);-x|y!A1": "a\n'+SUM(A1);'-x|y!A1",
		"Care:\n- wash; -5%":  "Care:\n- wash; -5%",
	} {
		path, _ := save(t, sheet.WriteProducts, asCSV, everywhere(t, text))
		assert.Equal(t, want, sheettest.ReadCSV(t, path)[1][2])
	}
}

func TestACSVFileKeepsQuotesAndLineBreaks(t *testing.T) {
	t.Parallel()
	path, _ := save(t, sheet.WriteProducts, asCSV, madeUp(parts{core: `{"a": "5'10\", é", "b": "x\ry\nz"}`}))
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "\uFEFFaccount,product_id,product_name,part,a,b,version_at (UTC)\r\n"+
		"main,1,Coat,product,\"5'10\"\", é\",\"x\ry\nz\",2027-01-04 12:00:00\r\n", string(content))
}

func TestInvalidUTF8IsMadeVisible(t *testing.T) {
	t.Parallel()
	products := madeUp(parts{images: `[1]`})
	products[0].Name = "a\xffb"
	path, _ := save(t, sheet.WriteProducts, asXLSX, products)
	assert.Equal(t, "a\uFFFDb", sheettest.Read(t, path)["images"].Rows[0][2].Text)
	path, _ = save(t, sheet.WriteProducts, asCSV, products)
	assert.Equal(t, "a\uFFFDb", sheettest.ReadCSV(t, path)[1][2])
}
