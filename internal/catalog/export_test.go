package catalog_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"joorsync/internal/catalog"
	"joorsync/internal/catalog/catalogtest"
)

var (
	fromAPI  = catalog.Export{Source: "run", BeganAt: catalogtest.At(100)}
	fromFile = catalog.Export{Source: "run", BeganAt: catalogtest.At(100), File: true}
)

func exportRow(t require.TestingT, version int, fields string) catalog.Event {
	row, err := catalog.ParseRow(fmt.Appendf(nil, `{"id":1,"version_at":%q,%s}`, catalogtest.At(version).Format(time.RFC3339), fields))
	require.NoError(t, err)
	return row
}

// mirrored is a product that a webhook created with a name and an image.
func mirrored(t *testing.T, version, arrival int) catalog.Product {
	var p catalog.Product
	created := exportRow(t, version, `"name":"a","images":[1]`)
	created.Kind = catalog.Created
	p.Apply(catalog.Change{Event: created, ArrivedAt: catalogtest.At(arrival), Source: "webhook"})
	return p
}

func deletedAt(p catalog.Product, arrival int) catalog.Product {
	p.Apply(catalog.Change{Event: catalog.Event{Kind: catalog.Deleted}, ArrivedAt: catalogtest.At(arrival), Source: "delete"})
	return p
}

// inWords sums a verdict up.
func inWords(v catalog.Verdict) string {
	var words []string
	for _, mark := range []struct {
		is   bool
		word string
	}{
		{v.Change != nil, "write"},
		{v.Marks&catalog.MarkCreated != 0, "create"},
		{v.Marks&catalog.MarkRepaired != 0, fmt.Sprint("repair", v.Repaired.Names())},
		{v.Marks&catalog.MarkOutdated != 0, "outdated"},
		{v.Marks.Lacks() != 0, fmt.Sprint("lacks", v.Marks.Lacks().Names())},
	} {
		if mark.is {
			words = append(words, mark.word)
		}
	}
	for _, d := range v.Disputes {
		words = append(words, fmt.Sprintf("%s:%s", d.Kind, d.Part.Subject()))
	}
	return strings.Join(words, " ")
}

func TestARowRepairsButNeverDestroysOrRollsBack(t *testing.T) {
	t.Parallel()
	const same, renamed = `"name":"a","images":[1]`, `"name":"b","images":[1]`
	ours := mirrored(t, 10, 11)
	for name, c := range map[string]struct {
		ours      catalog.Product
		version   int
		fields    string
		api, file string
	}{
		"unknown":                     {catalog.Product{}, 10, same, "write create", "write create"},
		"equal":                       {ours, 10, same, "", ""},
		"equal at a newer version":    {ours, 20, same, "write", "write"},
		"equal at an older version":   {ours, 5, same, "", ""},
		"newer":                       {ours, 20, renamed, "write repair[core]", "write repair[core]"},
		"a tie":                       {ours, 10, renamed, "write repair[core]", "tie:core"},
		"a tie with a later webhook":  {mirrored(t, 10, 101), 10, renamed, "outdated", "outdated"},
		"older":                       {ours, 5, renamed, "older:core", "outdated"},
		"older than a later webhook":  {mirrored(t, 101, 102), 10, renamed, "outdated", "outdated"},
		"an emptied list":             {ours, 20, `"name":"b","images":[]`, "write repair[core] emptied:images", "write repair[core] emptied:images"},
		"a key left out":              {ours, 10, `"name":"a"`, "lacks[images]", "lacks[images]"},
		"deleted":                     {deletedAt(ours, 50), 20, same, "deleted:product", "deleted:product"},
		"deleted during the export":   {deletedAt(ours, 101), 20, same, "outdated", "outdated"},
		"edited after the delete":     {deletedAt(ours, 50), 60, same, "write create", "write create"},
		"deleted, JOOR's clock ahead": {deletedAt(mirrored(t, 60, 11), 50), 60, same, "deleted:product", "deleted:product"},
	} {
		row := exportRow(t, c.version, c.fields)
		require.Equal(t, c.api, inWords(fromAPI.Judge(&c.ours, row)), "%s, from the API", name)
		require.Equal(t, c.file, inWords(fromFile.Judge(&c.ours, row)), "%s, from a file", name)
	}
}

func TestOnlyAProductOlderThanTheExportCanBeMissing(t *testing.T) {
	t.Parallel()
	old, recent, gone := mirrored(t, 10, 11), mirrored(t, 10, 101), deletedAt(mirrored(t, 10, 11), 50)
	require.Equal(t, "missing:product", inWords(fromAPI.JudgeAbsence(&old, catalogtest.At(5))))
	require.Empty(t, inWords(fromAPI.JudgeAbsence(&recent, catalogtest.At(20))))
	require.Empty(t, inWords(fromAPI.JudgeAbsence(&gone, catalogtest.At(20))))
	require.Equal(t, "missing:product", inWords(fromFile.JudgeAbsence(&old, catalogtest.At(20))))
	require.Empty(t, inWords(fromFile.JudgeAbsence(&old, catalogtest.At(5))), "the file may be older than the product")
}

func TestAFileLosesATieToAWebhookThatIsAppliedLater(t *testing.T) {
	t.Parallel()
	var p catalog.Product
	p.Apply(*fromFile.Judge(&p, exportRow(t, 10, `"name":"file"`)).Change)
	p.Apply(catalog.Change{Event: exportRow(t, 10, `"name":"webhook"`), ArrivedAt: catalogtest.At(11), Source: "webhook"})
	require.Equal(t, "webhook", p.Parts[catalog.Core].Source)
}

func TestConcedingEveryDisputeMakesTheSidesAgree(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		var p catalog.Product
		for _, d := range catalogtest.Deliveries(t) {
			event, err := catalog.Parse(d.Body)
			require.NoError(t, err)
			p.Apply(catalog.Change{Event: event, ArrivedAt: d.ReceivedAt, Source: d.ID})
		}
		row := exportRow(t, rapid.IntRange(0, 12).Draw(t, "version"), fmt.Sprintf(`"name":"x","images":%s,"colors":[],"prices":[2.50],"collections":[]`,
			rapid.SampledFrom([]string{"[]", "[1]"}).Draw(t, "images")))
		export := catalog.Export{Source: "run", BeganAt: catalogtest.At(10_000)}

		verdict := export.Judge(&p, row)
		if verdict.Change != nil {
			p.Apply(*verdict.Change)
		}
		again := export.Judge(&p, row)
		require.Nil(t, again.Change, "a row that is read twice is written once")
		require.Equal(t, verdict.Disputes, again.Disputes)

		for _, d := range verdict.Disputes {
			require.True(t, d.Holds(&p))
			change, err := export.Concede(&p, d)
			require.NoError(t, err)
			p.Apply(change)
		}
		require.True(t, p.Live())
		for part := range catalog.NumParts {
			require.Equal(t, row.Content[part].Hash, p.ShownHash(part), part)
		}
	})
}
