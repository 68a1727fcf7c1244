package sheet_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"joorsync/internal/sheet/sheettest"
)

// A field is its JSON values, and a letter for the cell that each must become: number, text or blank.
type field struct{ values, types string }

// listOf makes a list with an entry for each value of each field.
func listOf(fields map[string]field) string {
	var entries []string
	for name, f := range fields {
		for value := range strings.FieldsSeq(f.values) {
			entries = append(entries, fmt.Sprintf(`{"field": %q, %[1]q: %s}`, name, value))
		}
	}
	return "[" + strings.Join(entries, ",") + "]"
}

// assertFields checks the type of each cell, and that it shows the digits that were sent.
func assertFields(t *testing.T, got sheettest.Sheet, fields map[string]field) {
	t.Helper()
	letters := map[sheettest.Type]string{sheettest.Number: "n", sheettest.Text: "t", sheettest.Blank: "b"}
	for name, want := range fields {
		var types string
		var shown []string
		for i, cell := range got.Column(t, name) {
			if got.Column(t, "field")[i].Text == name {
				types, shown = types+letters[cell.Type], append(shown, cell.String())
			}
		}
		assert.Equal(t, want.types, types, name)
		assert.Equal(t, strings.NewReplacer(`"`, "", "null", "").Replace(want.values), strings.Join(shown, " "), name)
	}
}

func TestOutsidePricesOnlyJSONNumbersAreNumbers(t *testing.T) {
	t.Parallel()
	fields := map[string]field{
		"counts":              {`1 -20 0 null 2.50`, "nnnbn"},
		"sizes":               {`"3-4" "007" "10.5" "1E5"`, "tttt"},
		"half sizes":          {`"8.5" "9.5"`, "tt"},
		"mixed sizes":         {`8 10 "M"`, "ttt"},
		"style numbers":       {`"1234.50" "1234.60"`, "tt"},
		"barcodes as numbers": {`4006381333931 96385074`, "tt"},
		"IDs of any length":   {`12 9007199254740993`, "tt"},
		"too exact":           {`0.5 0.1234567890123456789 1e400 0.000000000000000001`, "nttt"},
		"flags":               {`true false`, "tt"},
	}
	assertFields(t, workbookOf(t, parts{colors: listOf(fields)})["colors"], fields)
}

func TestInPricesAmountsAreNumbersAndCodesAreText(t *testing.T) {
	t.Parallel()
	for name, fields := range map[string]map[string]field{
		"with cents": {
			"dollars":            {`"60.00" "0.50" "-5.25" "" null`, "nnnbb"},
			"dinars":             {`"12.500"`, "n"},
			"yen among dollars":  {`"6000" "6055" "60.00"`, "nnn"},
			"rupiah":             {`"12500000" "60.00"`, "nn"},
			"one is not set":     {`"60.00" "62.00" "TBD"`, "nnt"},
			"JSON numbers":       {`60 62.5 19.989999999999998 "61.00"`, "nntn"},
			"sizes":              {`"8.5" "9" "10.5"`, "ttt"},
			"ring sizes":         {`"6" "6.25" "6.5" "7.5"`, "tttt"},
			"round SKUs":         {`"100200" "100300"`, "tt"},
			"style numbers":      {`"1234.50" "0234.50"`, "tt"},
			"mostly words":       {`"1234.50" "AB-1" "1E5"`, "ttt"},
			"barcodes":           {`"4006381333931"`, "t"},
			"barcodes as number": {`36000291452`, "t"},
		},
		"only in yen": {
			"yen":   {`"6000" "12800" "5445"`, "nnn"},
			"SKUs":  {`"100230" "100231" "100232"`, "ttt"},
			"sizes": {`"30" "40" "50"`, "ttt"},
			"codes": {`"010" "200" "300"`, "ttt"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			assertFields(t, workbookOf(t, parts{prices: listOf(fields)})["prices"], fields)
		})
	}
}
