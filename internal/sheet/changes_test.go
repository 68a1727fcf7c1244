package sheet_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"joorsync/internal/sheet"
	"joorsync/internal/sheet/sheettest"
)

func change(part, field, before, after string) sheet.Change {
	return sheet.Change{
		Seq: 1798999200000001, ChangedAt: noon, Account: "main", ProductID: "007", Name: "Coat", Part: part, Kind: "changed",
		Field: field, Where: "Camel, EUR", Before: []byte(before), After: []byte(after), Source: "delivery", SourceID: "d-1",
	}
}

func TestAChangeIsOneRowInEitherFormat(t *testing.T) {
	t.Parallel()
	changes := []sheet.Change{change("prices", "net", `"60.00"`, `"62.00"`)}
	want := []string{
		"changed_at (UTC)|account|product_id|product_name|part|kind|field|where|before|after|source|source_id|seq",
		"2027-01-04 12:00:00|main|007|Coat|prices|changed|net|Camel, EUR|60.00|62.00|delivery|d-1|1798999200000001",
	}
	path, notes := save(t, sheet.WriteChanges, asXLSX, changes)
	assert.Empty(t, notes)
	got := sheettest.Read(t, path)["changes"]
	assertLines(t, got.Shown(), 0, want...)
	assert.Equal(t, sheettest.Time, got.Rows[0][0].Type)
	assert.Equal(t, "A1:M2", got.Filter)

	path, _ = save(t, sheet.WriteChanges, asCSV, changes)
	assertLines(t, sheettest.ReadCSV(t, path), 0, want...)
}

func TestEachChangedFieldIsJudgedByItself(t *testing.T) {
	t.Parallel()
	path, _ := save(t, sheet.WriteChanges, asXLSX, []sheet.Change{
		change("prices", "net", `"6000"`, `"6055"`),
		change("prices", "net", `null`, `"62.00"`),
		change("prices", "size", `"8.5"`, `"9"`),
		change("core", "net", `"60.00"`, `""`),
		change("core", "minimum", `2`, `4`),
		change("colors", "ean", `4006381333931`, `5`),
		change("colors", "", ``, `{"skus": [{"size": "S"}, {}], "name": "Salt, Pepper"}`),
		change("core", "tags", `["a", "b"]`, `[]`),
	})
	got := sheettest.Read(t, path)["changes"]
	var values []string
	for i, before := range got.Column(t, "before") {
		after := got.Column(t, "after")[i]
		values = append(values, string(before.Type)+" "+before.String()+" → "+string(after.Type)+" "+after.String())
	}
	assert.Equal(t, []string{
		`number 6000 → number 6055`,
		`text null → number 62.00`,
		`text 8.5 → text 9`,
		`text 60.00 → text ""`,
		`number 2 → number 4`,
		`text 4006381333931 → text 5`,
		`  → text name: "Salt, Pepper", skus: [{size: S}, {}]`,
		`text a, b → text []`,
	}, values)
}
