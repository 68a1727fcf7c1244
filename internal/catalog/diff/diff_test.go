package diff_test

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"joorsync/internal/catalog/diff"
)

// Every shape in these tests is made up, except where a test says that it is the simulator's. None is known to be JOOR's.

// example is two values, with ' for ", and the lines that they give.
type example struct {
	name, before, after string
	want                []string
}

func check(t *testing.T, examples []example) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			entries := compare(t, strings.ReplaceAll(e.before, "'", `"`), strings.ReplaceAll(e.after, "'", `"`))
			require.Equal(t, strings.Join(e.want, "\n"), strings.Join(diff.Lines(entries, len(entries)), "\n"))
		})
	}
}

func compare(t require.TestingT, before, after string) []diff.Entry {
	entries, err := diff.Compare([]byte(before), []byte(after))
	require.NoError(t, err)
	return entries
}

func lines(all ...string) []string { return all }

func TestValuesAreComparedExactly(t *testing.T) {
	t.Parallel()
	check(t, []example{
		{"key order, spacing and escapes", `{'a': 1, 'b': ['\u00e9']}`, `{'b':['é'],'a':1}`, nil},
		{"a repeated key", `{'a': 1, 'a': 2}`, `{'a': 2}`, nil},
		{"nil and null", ``, `null`, nil},
		{"digits", `{'a': 60.0}`, `{'a': 60.00}`, lines(`a 60.0 → 60.00`)},
		{"more digits than a float has", `12345678901234567890`, `12345678901234567891`, lines(`12345678901234567890 → 12345678901234567891`)},
		{"type", `{'a': '60', 'b': true}`, `{'a': 60, 'b': 'true'}`, lines(`a "60" → 60`, `b true → "true"`)},
		{"type and digits in a list", `['60', 1.0]`, `[60, 1.00]`, lines(`"60" → 60`, `1.0 → 1.00`)},
		{"empty, null and absent", `{'a': '', 'b': null, 'c': ''}`, `{'a': null, 'd': null}`,
			lines(`a "" → null`, `removed b: null`, `removed c: ""`, `added d: null`)},
		{"a list becomes an object", `{'a': []}`, `{'a': {}}`, lines(`a [] → {}`)},
		{"nested objects", `{'size': {'cm': 1, 'in': 2}}`, `{'size': {'cm': 3, 'in': 2}}`, lines(`size.cm 1 → 3`)},
		{"an absent list", ``, `['a', 'b']`, lines(`added a`, `added b`)},
		{"an absent list and an empty one", `[]`, `null`, lines(`removed []`)},
		{"an absent object", `{'name': 'Shirt', 'minimum': 2}`, ``, lines(`removed Shirt, 2`)},
	})
}

func TestEntriesKeepWholeValuesAsJSON(t *testing.T) {
	t.Parallel()
	out, err := json.Marshal(compare(t,
		`[{"name": "Camel", "price": 60.00, "skus": [{"size": "S"}, {"size": "M", "code": "0071"}]}, "x"]`,
		`["x", {"name": "Camel", "price": null, "skus": [{"size": "S"}]}]`))
	require.NoError(t, err)
	require.JSONEq(t, `[
		{"kind": "changed", "field": "price", "where": ["Camel"], "before": 60.00, "after": null},
		{"kind": "removed", "field": "skus", "where": ["Camel", "M"], "before": {"code": "0071", "size": "M"}},
		{"kind": "reordered", "field": "", "where": []}]`, string(out))
	require.Contains(t, string(out), `60.00`)
}

func TestWhatIsNotJSONIsAnError(t *testing.T) {
	t.Parallel()
	_, err := diff.Compare([]byte(`[1`), []byte(`[]`))
	require.Error(t, err)
	_, err = diff.Compare([]byte(`[]`), []byte(`{"a"}`))
	require.Error(t, err)
}

func TestEntriesArePairedByWhatIdentifiesThem(t *testing.T) {
	t.Parallel()
	check(t, []example{
		{"prices rise by one step",
			`[{'c':'Camel','w':60,'r':144}, {'c':'Navy','w':62,'r':149}]`, `[{'c':'Camel','w':62,'r':149}, {'c':'Navy','w':64,'r':154}]`,
			lines(`r 144 → 149 (Camel)`, `w 60 → 62 (Camel)`, `r 149 → 154 (Navy)`, `w 62 → 64 (Navy)`)},
		{"prices rise by one step, with only numbers to go by",
			`[{'n':1,'w':60,'r':144}, {'n':2,'w':62,'r':149}]`, `[{'n':2,'w':64,'r':154}, {'n':1,'w':62,'r':149}]`,
			lines(`r 149 → 154 (2)`, `w 62 → 64 (2)`, `r 144 → 149 (1)`, `w 60 → 62 (1)`, `reordered the list`)},
		{"two swap prices, in a list sorted by price",
			`[{'c':'Camel','w':60,'r':144}, {'c':'Navy','w':62,'r':149}]`, `[{'c':'Navy','w':60,'r':144}, {'c':'Camel','w':62,'r':149}]`,
			lines(`r 149 → 144 (Navy)`, `w 62 → 60 (Navy)`, `r 144 → 149 (Camel)`, `w 60 → 62 (Camel)`, `reordered the list`)},
		{"two swap prices, with only numbers to go by",
			`[{'n':1,'w':60,'r':144}, {'n':2,'w':62,'r':149}]`, `[{'n':1,'w':62,'r':149}, {'n':2,'w':60,'r':144}]`,
			lines(`r 144 → 149 (1)`, `w 60 → 62 (1)`, `r 149 → 144 (2)`, `w 62 → 60 (2)`)},
		{"two swap prices that are written with their currency",
			`[{'c':'Camel','w':'6.00 EUR','r':'8.00 EUR'}, {'c':'Navy','w':'7.00 EUR','r':'9.00 EUR'}]`,
			`[{'c':'Navy','w':'6.00 EUR','r':'8.00 EUR'}, {'c':'Camel','w':'7.00 EUR','r':'9.00 EUR'}]`,
			lines(`r 9.00 EUR → 8.00 EUR (Navy)`, `w 7.00 EUR → 6.00 EUR (Navy)`, `r 8.00 EUR → 9.00 EUR (Camel)`, `w 6.00 EUR → 7.00 EUR (Camel)`, `reordered the list`)},
		{"the stock of half sizes rises by one",
			`[{'s':6.5,'q':1}, {'s':7,'q':2}, {'s':7.5,'q':3}]`, `[{'s':6.5,'q':2}, {'s':7,'q':3}, {'s':7.5,'q':4}]`,
			lines(`q 1 → 2 (6.5)`, `q 2 → 3 (7)`, `q 3 → 4 (7.5)`)},
		{"two swap a state that others have too",
			`[{'n':1,'s':'on'}, {'n':2,'s':'off'}, {'n':3,'s':'on'}, {'n':4,'s':'off'}]`, `[{'n':1,'s':'off'}, {'n':2,'s':'on'}, {'n':3,'s':'on'}, {'n':4,'s':'off'}]`,
			lines(`s on → off (1)`, `s off → on (2)`)},
		{"two swap their nested lists",
			`[{'c':'Camel','s':['A1','A2','A3']}, {'c':'Navy','s':['B1']}]`, `[{'c':'Camel','s':['B1']}, {'c':'Navy','s':['A1','A2','A3']}]`,
			lines(`added s: B1 (Camel)`, `removed s: A1 (Camel)`, `removed s: A2 (Camel)`, `removed s: A3 (Camel)`,
				`added s: A1 (Navy)`, `added s: A2 (Navy)`, `added s: A3 (Navy)`, `removed s: B1 (Navy)`)},
		{"an entry is renamed, and keeps its nested list",
			`[{'c':'Camel','s':['A1','A2']}, {'c':'Navy','s':['B1']}]`, `[{'c':'Sand','s':['A1','A2']}, {'c':'Navy','s':['B1']}]`,
			lines(`c Camel → Sand (#1)`)},
		{"all but the name changes",
			`[{'k':'A-1','a':'x','b':'y','c':1}, {'k':'A-2','a':'p','b':'q','c':2}]`, `[{'k':'A-1','a':'u','b':'v','c':3}, {'k':'A-2','a':'p','b':'q','c':2}]`,
			lines(`a x → u (A-1)`, `b y → v (A-1)`, `c 1 → 3 (A-1)`)},
		{"fields that all entries share pair nothing",
			`[{'a':'Acme','b':'Fall','c':'Wool','k':'A-1'}, {'a':'Acme','b':'Fall','c':'Wool','k':'A-2'}]`,
			`[{'a':'Acme','b':'Fall','c':'Wool','k':'A-1'}, {'a':'Acme','b':'Fall','c':'Wool','k':'A-3'}]`,
			lines(`added A-3, Acme, Fall, Wool`, `removed A-2, Acme, Fall, Wool`)},
		{"a price in common pairs nothing",
			`[{'c':'Camel','p':60.00}, {'c':'Navy','p':70.00}]`, `[{'c':'Sky','p':60.00}, {'c':'Navy','p':70.00}]`,
			lines(`added Sky, 60.00`, `removed Camel, 60.00`)},
		{"a currency in common pairs nothing",
			`[{'c':'Camel','d':'EUR','p':1.50}, {'c':'Camel','d':'USD','p':2.50}, {'c':'Navy','d':'EUR','p':3.50}, {'c':'Navy','d':'USD','p':4.50}]`,
			`[{'c':'Camel','d':'EUR','p':1.50}, {'c':'Camel','d':'USD','p':2.50}, {'c':'Navy','d':'EUR','p':3.50}, {'c':'Sky','d':'USD','p':5.50}]`,
			lines(`added Sky, USD, 5.50`, `removed Navy, USD, 4.50`)},
		{"nothing in common", `[{'n':1,'c':'Fall'}]`, `[{'n':2,'c':'Resort'}]`, lines(`added Resort, 2`, `removed Fall, 1`)},
		{"a field is added to every entry", `[{'c':'Camel'}, {'c':'Navy'}]`, `[{'c':'Camel','x':'A-1'}, {'c':'Navy','x':'A-2'}]`,
			lines(`added x: A-1 (Camel)`, `added x: A-2 (Navy)`)},
		{"every ID changes its type", `[{'n':'1'}, {'n':'2'}]`, `[{'n':1}, {'n':2}]`, lines(`n "1" → 1 (1)`, `n "2" → 2 (2)`)},
		{"a picture goes in front",
			`[{'u':'a.jpg','n':1}, {'u':'b.jpg','n':2}]`, `[{'u':'c.jpg','n':1}, {'u':'a.jpg','n':2}, {'u':'b.jpg','n':3}]`,
			lines(`added c.jpg, 1`, `n 1 → 2 (a.jpg)`, `n 2 → 3 (b.jpg)`)},
		{"scalars", `['Women', 'Tops']`, `['Women', 'Knitwear']`, lines(`added Knitwear`, `removed Tops`)},
		{"an object keyed by SKU",
			`{'v': {'A-1': {'s':'S','p':60}, 'A-2': {'s':'M','p':60}}}`, `{'v': {'A-1': {'s':'S','p':62}, 'A-3': {'s':'L','p':60}}}`,
			lines(`v.p 60 → 62 (A-1)`, `removed v: M, 60 (A-2)`, `added v: L, 60 (A-3)`)},
		{"two lists of one shape",
			`{'w':[{'c':'EUR','p':1}], 'r':[{'c':'EUR','p':1}]}`, `{'w':[{'c':'EUR','p':2}], 'r':[{'c':'EUR','p':1}]}`, lines(`w.p 1 → 2 (EUR)`)},
	})
}

func TestOnlyARealReorderIsReported(t *testing.T) {
	t.Parallel()
	check(t, []example{
		{"a pure reorder", `[1, 2, 3]`, `[3, 1, 2]`, lines(`reordered the list`)},
		{"a nested one", `[{'c':'Camel','s':[1,2]}]`, `[{'c':'Camel','s':[2,1]}]`, lines(`reordered s (Camel)`)},
		{"with a change", `[{'c':'Camel','p':1}, {'c':'Navy','p':1}]`, `[{'c':'Navy','p':2}, {'c':'Camel','p':1}]`, lines(`p 1 → 2 (Navy)`, `reordered the list`)},
		{"an insert at the front", `[1, 2]`, `[0, 1, 2]`, lines(`added 0`)},
		{"the first of two duplicates goes", `[1, 2, 1, 3]`, `[2, 1, 3]`, lines(`removed 1`)},
		{"a duplicate comes", `[2, 1, 3]`, `[1, 2, 1, 3]`, lines(`added 1`)},
		{"one of two duplicates changes", `[{'c':'Camel','p':1.50}, {'c':'Camel','p':1.50}]`, `[{'c':'Camel','p':2.50}, {'c':'Camel','p':1.50}]`,
			lines(`p 1.50 → 2.50 (Camel, #1)`)},
	})
}

func TestALabelIsReadableAndTellsTheEntryFromItsSiblings(t *testing.T) {
	t.Parallel()
	check(t, []example{
		{"a word before an ID, a URL and a hash",
			`[{'a':81,'b':'https://x.example/1','c':'9f86d081884c7d659a2feaa0c55ad015','d':'Camel','p':1}, {'a':82,'d':'Navy'}]`,
			`[{'a':81,'b':'https://x.example/1','c':'9f86d081884c7d659a2feaa0c55ad015','d':'Camel','p':2}, {'a':82,'d':'Navy'}]`, lines(`p 1 → 2 (Camel)`)},
		{"an ID too, where words cannot tell", `[{'a':81,'d':'Camel','p':1}, {'a':82,'d':'Camel','p':1}]`, `[{'a':81,'d':'Camel','p':1}, {'a':82,'d':'Camel','p':2}]`,
			lines(`p 1 → 2 (Camel, 82)`)},
		{"a list of one", `[{'a':81,'c':'Camel','d':'EUR','p':1}]`, `[{'a':81,'c':'Camel','d':'EUR','p':2}]`, lines(`p 1 → 2 (Camel, EUR)`)},
		{"a list of one without words", `[{'a':81,'p':1}]`, `[{'a':81,'p':2}]`, lines(`p 1 → 2 (81)`)},
		{"a name inside an object", `[{'c':{'n':'Camel'},'p':1}, {'c':{'n':'Navy'},'p':1}]`, `[{'c':{'n':'Camel'},'p':2}, {'c':{'n':'Navy'},'p':1}]`, lines(`p 1 → 2 (Camel)`)},
		{"an entry that is a list", `[['EUR', 60.00], ['USD', 65.00]]`, `[['EUR', 62.00], ['USD', 65.00]]`, lines(`added 62.00 (EUR)`, `removed 60.00 (EUR)`)},
		{"parents first", `[{'c':'Camel','skus':[{'s':'S','b':'0070'}, {'s':'M','b':'0071'}]}]`, `[{'c':'Camel','skus':[{'s':'S','b':'0072'}]}]`,
			lines(`skus.b 0070 → 0072 (Camel, S)`, `removed skus: M, 0071 (Camel)`)},
	})
}

func TestALineAlwaysShowsTheDifference(t *testing.T) {
	t.Parallel()
	long, some := strings.Repeat("é", 500), strings.Repeat("é", 30)
	check(t, []example{
		{"long text", `'` + long + `30` + long + `'`, `'` + long + `41` + long + `'`,
			lines(`…` + some + `30` + some[:2*26] + `… → …` + some + `41` + some[:2*26] + `…`)},
		{"long text that grows", `'` + long + `'`, `'` + long + `!'`, lines(`…` + some + ` → …` + some + `!`)},
		{"a long label", `[{'c':'a` + long + `z','p':1}]`, `[{'c':'a` + long + `z','p':2}]`,
			lines(`p 1 → 2 (a` + long[:2*58] + `…` + long[:2*59] + `z)`)},
		{"a space at the end", `'Camel'`, `'Camel '`, lines(`"Camel" → "Camel "`)},
		{"a space that does not break", `'a b'`, `'a\u00a0b'`, lines(`"a b" → "a\u00a0b"`)},
		{"an accent as a character of its own", `'\u00e9'`, `'e\u0301'`, lines(`"\u00e9" → "e\u0301"`)},
		{"control characters", `[{'c':'a\nb','\u001b':1}]`, `[{'c':'a\nb','\u001b':['\u202e']}]`, lines(`"\x1b" 1 → ["\u202e"] ("a\nb")`)},
		{"an entry with many fields", `[]`, `[{'a':'A','b':'B','c':'C','d':'D','e':'E','f':'F'}]`, lines(`added A, B, C, D, E, …`)},
	})
}

func TestASummaryCountsWhatItLeavesOut(t *testing.T) {
	t.Parallel()
	entries := compare(t, `[]`, `[1, 2, 3]`)
	require.Equal(t, "added 1; and 2 more", diff.Summary(entries, 1))
	require.Equal(t, "added 1; added 2; added 3", diff.Summary(entries, 3))
	require.Empty(t, diff.Summary(nil, 3))
}
