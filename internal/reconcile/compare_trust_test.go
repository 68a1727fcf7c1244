package reconcile_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/catalog"
	"joorsync/internal/catalog/catalogtest"
	"joorsync/internal/reconcile"
)

func TestWhichProductsSpeakForOrAgainstAnExport(t *testing.T) {
	t.Parallel()
	var (
		silent, agrees, differs = reconcile.Agreement{}, reconcile.Agreement{Compared: 1}, reconcile.Agreement{Compared: 1, Differ: 1}

		ours    = mirrored{}.webhook(t, 10, 11, same)
		recent  = mirrored{}.webhook(t, 90, 91, same)
		afterIt = func(m mirrored, r *reconcile.Row) mirrored {
			v, _ := m.judge(fromAPI, r)
			return m.after(v)
		}
	)
	for name, c := range map[string]struct {
		ours mirrored
		row  *reconcile.Row
		days int
		want reconcile.Agreement
	}{
		"an equal row":                    {ours, row(t, 10, same), 0, agrees},
		"a slimmer one":                   {ours, row(t, 10, `"other":1`), 0, agrees},
		"a tie":                           {ours, row(t, 10, renamed), 0, differs},
		"an older row":                    {ours, row(t, 5, renamed), 0, differs},
		"a tie inside the lag":            {recent, row(t, 90, renamed), 0, silent},
		"an older row inside the lag":     {recent, row(t, 5, renamed), 0, silent},
		"a newer row":                     {ours, row(t, 20, renamed), 0, silent},
		"a version known from the export": {afterIt(ours, row(t, 20, same)), row(t, 20, renamed), 0, silent},
		"a backfilled product":            {afterIt(mirrored{}, row(t, 10, same)), row(t, 10, renamed), 0, silent},
		"a tie that the export won":       {afterIt(ours, row(t, 10, renamed)), row(t, 10, renamed), 29, differs},
		"over 30 days ago":                {afterIt(ours, row(t, 10, renamed)), row(t, 10, renamed), 31, silent},
	} {
		export := fromAPI
		export.BeganAt = catalogtest.At(100).Add(time.Duration(c.days) * 24 * time.Hour)
		_, plan := c.ours.judge(export, c.row)
		require.Equal(t, c.want, plan.Trust["core"], name)
	}
}

func TestTrustEndsPastATenthAndReturnsOnlyOnEvidence(t *testing.T) {
	t.Parallel()
	prices := catalog.Only(catalog.Prices)
	for _, c := range []struct {
		compared, differ int
		earlier, want    catalog.Parts
	}{
		{10, 10, 0, 0}, {11, 11, 0, prices}, {110, 11, 0, 0}, {109, 11, 0, prices},
		{0, 0, prices, prices}, {10, 0, prices, prices}, {11, 0, prices, 0},
	} {
		require.Equal(t, c.want, reconcile.Trust{"prices": {Compared: c.compared, Differ: c.differ}}.Untrusted(c.earlier), "%+v", c)
	}
}

func TestAnUntrustedExportReplacesOnlyItsOwnContent(t *testing.T) {
	t.Parallel()
	export := fromAPI
	export.Untrusted = catalog.Only(catalog.Core)
	newer := row(t, 20, `"name":"b","images":[2]`)
	require.Equal(t, "repair:images untrusted:core", inWords(mirrored{}.webhook(t, 10, 11, same).judge(export, newer)))

	backfill, _ := mirrored{}.judge(export, row(t, 10, same))
	require.Equal(t, "repair:core repair:images", inWords(mirrored{}.after(backfill).judge(export, newer)))
}
