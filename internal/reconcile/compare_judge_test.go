package reconcile_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"joorsync/internal/catalog"
	"joorsync/internal/catalog/catalogtest"
	"joorsync/internal/reconcile"
)

const same, renamed = `"name":"a","images":[1]`, `"name":"b","images":[1]`

func TestARowRepairsButNeverDestroysOrRollsBack(t *testing.T) {
	t.Parallel()
	at := func(version, arrival int) mirrored { return mirrored{}.webhook(t, version, arrival, same) }
	ours := at(10, 11)
	for name, c := range map[string]struct {
		ours      mirrored
		version   int
		fields    string
		api, file string
	}{
		"unknown":                         {mirrored{}, 10, same, "create", "create"},
		"equal":                           {ours, 10, same, "", ""},
		"equal at an older version":       {ours, 5, same, "", ""},
		"newer":                           {ours, 20, renamed, "repair:core", "repair:core"},
		"newer than a recent webhook":     {at(90, 91), 95, renamed, "repair:core", "repair:core"},
		"a tie past the lag":              {ours, 10, renamed, "repair:core", "tie:core"},
		"a tie inside the lag":            {at(10, 91), 10, renamed, "tie:core", "tie:core"},
		"a tie with a later webhook":      {at(10, 101), 10, renamed, "outdated", "outdated"},
		"older":                           {ours, 5, renamed, "older:core", "outdated"},
		"older, though ours came late":    {at(10, 91), 5, renamed, "older:core", "outdated"},
		"older by no more than the lag":   {at(90, 91), 5, renamed, "outdated", "outdated"},
		"older than a later webhook":      {at(10, 102), 5, renamed, "outdated", "outdated"},
		"far ahead, past the lag":         {ours, 1e9, renamed, "repair:core", "tie:core"},
		"far ahead, inside the lag":       {at(90, 91), 1e9, renamed, "tie:core", "tie:core"},
		"far ahead, and deleted":          {ours.deleted(50), 1e9, same, "deleted:product", "deleted:product"},
		"an emptied list":                 {ours, 20, `"name":"b","images":[]`, "repair:core emptied:images", "repair:core emptied:images"},
		"a key that no row has":           {ours, 10, `"name":"a"`, "", ""},
		"deleted":                         {ours.deleted(50), 20, same, "deleted:product", "deleted:product"},
		"deleted during the export":       {ours.deleted(101), 20, same, "outdated", "outdated"},
		"edited after the delete":         {ours.deleted(50), 60, same, "create", "create"},
		"deleted, JOOR's clock ahead":     {at(60, 11).deleted(50), 60, same, "deleted:product", "deleted:product"},
		"deleted, and listed":             {ours.deleted(50).listed(reconcile.Listed), 10, same, "create", "create"},
		"deleted inside the lag, as JOOR": {ours.deleted(90).listed(reconcile.Unlisted), 10, same, "outdated", "outdated"},
		"deleted long ago, as JOOR":       {ours.deleted(50).listed(reconcile.Unlisted), 10, same, "deleted:product", "deleted:product"},
	} {
		r := row(t, c.version, c.fields)
		require.Equal(t, c.api, inWords(c.ours.judge(fromAPI, r)), "%s, from the API", name)
		require.Equal(t, c.file, inWords(c.ours.judge(fromFile, r)), "%s, from a file", name)
	}
}

func TestAReturnKeepsWhatIsNewerThanTheRow(t *testing.T) {
	t.Parallel()
	ours := mirrored{}.webhook(t, 90, 91, renamed+`,"prices":[5]`).deleted(92).listed(reconcile.Listed)
	v, _ := ours.judge(fromAPI, row(t, 10, same))
	require.True(t, v.Product.Live())
	for _, part := range []catalog.Part{catalog.Core, catalog.Prices} {
		require.Equal(t, ours.Product.Parts[part].Hash, v.Product.ShownHash(part), part)
	}
}

func TestWhenAProductIsMissing(t *testing.T) {
	t.Parallel()
	at := func(version, arrival int) mirrored { return mirrored{}.webhook(t, version, arrival, same) }
	whole, oldFile := fromAPI, fromFile
	whole.Whole, oldFile.Whole, oldFile.Newest = true, true, catalogtest.At(5)
	newFile := oldFile
	newFile.Newest = catalogtest.At(20)
	for name, c := range map[string]struct {
		ours    mirrored
		export  reconcile.Export
		missing bool
	}{
		"a whole export lacks it":          {at(10, 11), whole, true},
		"a partial one does":               {at(10, 11), fromAPI, false},
		"JOOR lists it":                    {at(10, 11).listed(reconcile.Listed), whole, false},
		"it came during the run":           {at(10, 101), whole, false},
		"it may be too new for the export": {at(90, 91), whole, false},
		"it is new, and JOOR lacks it too": {at(90, 91).listed(reconcile.Unlisted), whole, true},
		"it is deleted":                    {at(10, 11).deleted(50), whole, false},
		"a newer file lacks it":            {at(10, 11), newFile, true},
		"an older file lacks it":           {at(10, 11), oldFile, false},
	} {
		require.Equal(t, c.missing, inWords(c.ours.judge(c.export, nil)) == "missing:product", name)
	}
}

func TestDoubtEndsOnlyByAComparisonOrAProvedAbsence(t *testing.T) {
	t.Parallel()
	tied := mirrored{}.webhook(t, 90, 91, same).webhook(t, 90, 92, renamed)
	gone, whole, bad := tied.deleted(93), fromAPI, row(t, 90, same)
	whole.Whole, bad.Fault = true, "oops"
	for name, c := range map[string]struct {
		ours   mirrored
		export reconcile.Export
		row    *reconcile.Row
		ends   bool
	}{
		"the row agrees":            {tied, fromAPI, row(t, 90, renamed), true},
		"it is a discrepancy":       {tied, fromAPI, row(t, 90, same), true},
		"the row lags, and agrees":  {tied, fromAPI, row(t, 50, renamed), false},
		"the row is bad":            {tied, whole, bad, false},
		"the row is a file's":       {tied, fromFile, row(t, 90, renamed), false},
		"the doubt is newer":        {tied.webhook(t, 90, 101, same), fromAPI, row(t, 90, same), false},
		"a whole export lacks it":   {gone, whole, nil, true},
		"a partial export lacks it": {gone, fromAPI, nil, false},
		"it is absent, but listed":  {gone.listed(reconcile.Listed), whole, nil, false},
	} {
		require.NotZero(t, c.ours.Product.DoubtAt, name)
		v, _ := c.ours.judge(c.export, c.row)
		require.Equal(t, c.ends, v.Product.DoubtAt.IsZero(), name)
	}
}

func TestAWebhookThatIsAppliedLateWinsATieWithARow(t *testing.T) {
	t.Parallel()
	for _, export := range []reconcile.Export{fromAPI, fromFile} {
		v, _ := mirrored{}.judge(export, row(t, 10, `"name":"row"`))
		late := mirrored{}.after(v).webhook(t, 10, 11, `"name":"webhook"`)
		require.JSONEq(t, `{"name":"webhook"}`, string(late.Ours[catalog.Core]))
		require.NotZero(t, late.Product.DoubtAt)
	}
}

func TestALaterRunTakesATieUnlessItWasDismissed(t *testing.T) {
	t.Parallel()
	ours, later := mirrored{}.webhook(t, 10, 91, same), fromAPI
	later.BeganAt = catalogtest.At(200)
	v, _ := ours.judge(fromAPI, row(t, 10, renamed))
	ours = ours.after(v)
	taken, plan := ours.judge(later, row(t, 10, renamed))
	require.Equal(t, "repair:core", inWords(taken, plan))
	require.Equal(t, []catalog.Part{catalog.Core}, taken.Close)

	ours.Known[0].Dismissed = true
	for _, version := range []int{10, 150} {
		_, plan := ours.judge(later, row(t, version, renamed))
		require.Equal(t, reconcile.Tally{Dismissed: 1}, plan.Total())
	}
	require.Equal(t, "repair:core", inWords(ours.judge(later, row(t, 150, `"name":"c","images":[1]`))))
}

func TestAnEqualRowKeepsOutAnOlderWebhookAndLeavesTheCredit(t *testing.T) {
	t.Parallel()
	ours := mirrored{}.webhook(t, 10, 11, same)
	v, _ := ours.judge(fromAPI, row(t, 20, same))
	ours = ours.after(v).webhook(t, 15, 101, renamed)
	require.JSONEq(t, `{"name":"a"}`, string(ours.Ours[catalog.Core]))
	require.Equal(t, "webhook", ours.Product.Parts[catalog.Core].Source)
}

func TestAcceptingEveryDiscrepancyMakesTheSidesAgree(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		var ours mirrored
		for _, d := range catalogtest.Deliveries(t) {
			event, err := catalog.Parse(d.Body)
			require.NoError(t, err)
			ours = ours.apply(catalog.Change{Event: event, ArrivedAt: d.ReceivedAt, Source: d.ID})
		}
		r := row(t, rapid.IntRange(0, 12).Draw(t, "version"), fmt.Sprintf(`"tags":[7],"images":%s,"colors":[],"prices":[2.50],"collections":[]`,
			rapid.SampledFrom([]string{"[]", "[1]"}).Draw(t, "images")))
		export := fromAPI
		export.Untrusted = catalog.Parts(rapid.IntRange(0, int(catalog.AllParts)).Draw(t, "untrusted"))
		ours.Listing = reconcile.Listing(rapid.IntRange(0, 2).Draw(t, "listing"))

		first, _ := ours.judge(export, r)
		ours = ours.after(first)
		again, _ := ours.judge(export, r)
		require.Equal(t, first.Product, again.Product, "a row that is judged twice is written once")
		require.Len(t, again.Open, len(first.Open))

		for _, d := range ours.Known {
			require.Equal(t, d.Kind != reconcile.Deleted, ours.Product.Live())
			require.False(t, d.OursChanged(&ours.Product))
		}
		accepted, err := reconcile.Accept(ours.Product, ours.Known, "decision")
		require.NoError(t, err)
		require.True(t, accepted.Product.Live())
		for part := range catalog.NumParts {
			require.Equal(t, r.Content[part].Hash, accepted.Product.ShownHash(part), part)
		}
	})
}
