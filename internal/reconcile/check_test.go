package reconcile_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/reconcile"
)

func TestWhetherAnExportIsWhole(t *testing.T) {
	t.Parallel()
	type evidence = reconcile.Evidence
	const works, ignored = reconcile.FilterWorks, reconcile.FilterIgnored
	for _, c := range []struct {
		change func(*evidence)
		want   reconcile.Ending
		says   string
	}{
		{func(*evidence) {}, reconcile.Complete, "all 350 products that GET /products lists"},
		{func(e *evidence) { e.Rows, e.Products = 0, 0 }, reconcile.Empty, "empty"},
		{func(e *evidence) { e.ReadingFailed = true }, reconcile.Unfinished, "not read to its end"},
		{func(e *evidence) { e.WithoutID, e.Bad = 1, 1 }, reconcile.Partial, "no readable ID"},
		{func(e *evidence) { e.Bad = 176 }, reconcile.Partial, "most of its rows"},
		{func(e *evidence) { e.UnmetPromise = "has_more" }, reconcile.Partial, "has_more"},
		{func(e *evidence) { e.Total = 351 }, reconcile.Partial, "total of 351"},
		{func(e *evidence) { e.Total, e.Rows = 351, 400 }, reconcile.Partial, "has 350 products"},
		{func(e *evidence) { e.Total = 350 }, reconcile.Complete, "total of 350"},
		{func(e *evidence) { e.Filter, e.FoundByID = works, 4 }, reconcile.Complete, "shifting pages"},
		{func(e *evidence) { e.Filter, e.FoundByID = works, 5 }, reconcile.Partial, "lacked 5"},
		{func(e *evidence) { e.Filter, e.FoundByID, e.Pages = works, 101, 2000 }, reconcile.Partial, "lacked 101"},
		{func(e *evidence) { e.Filter, e.LacksListed = ignored, 1 }, reconcile.Partial, "lacks 1 product that"},
		{func(e *evidence) { e.Filter, e.LacksListed = works, 30 }, reconcile.Complete, "too new"},
		{func(e *evidence) { e.Filter, e.LacksListed = works, 250 }, reconcile.Partial, "lacks 250"},
		{func(e *evidence) { e.Filter, e.LacksOurs = ignored, 100 }, reconcile.Complete, "GET /products"},
		{func(e *evidence) { e.Filter, e.LacksOurs, e.Listed = ignored, 100, 0 }, reconcile.Partial, "100 of our 350"},
		{func(e *evidence) { e.Pages, e.Rows, e.Listed = 1, 5000, 4000 }, reconcile.Complete, "promised no more"},
		{func(e *evidence) { e.Pages, e.Rows, e.Listed = 1, 4000, 4000 }, reconcile.Partial, "exactly 4000"},
		{func(e *evidence) { e.ExpectCount, e.UnmetPromise = 350, "has_more" }, reconcile.Complete, "expected"},
		{func(e *evidence) { e.ExpectCount, e.Rows = 400, 400 }, reconcile.WrongCount, "350 products, and 400"},
		{func(e *evidence) { e.File = true }, reconcile.Unchecked, "--complete"},
		{func(e *evidence) { e.File, e.ExpectCount = true, 350 }, reconcile.Complete, "expected"},
		{func(e *evidence) { e.File, e.GivenAsComplete = true, true }, reconcile.Complete, "given as complete"},
		{func(e *evidence) { e.File, e.GivenAsComplete, e.Total = true, true, 900 }, reconcile.Partial, "total of 900"},
		{func(e *evidence) { e.SomeProducts, e.Filter = true, works }, reconcile.Complete, "by its ID"},
		{func(e *evidence) { e.SomeProducts, e.Filter = true, reconcile.FilterBroken }, reconcile.Partial, "known to have"},
	} {
		e := evidence{Reading: reconcile.Reading{Pages: 4, Rows: 350}, Listed: 350, Counts: reconcile.Counts{Products: 350, LiveProducts: 350}}
		c.change(&e)
		check := e.Check()
		require.Equal(t, c.want, check.Ending, "%+v", e)
		require.Contains(t, strings.Join(check.Evidence, "\n"), c.says)
	}
}

func TestAnAnswerByIDIsReliableOnlyWithAControl(t *testing.T) {
	t.Parallel()
	for answer, believed := range map[reconcile.Answer]bool{
		{Asked: 3, Controls: 5}:                  false,
		{Asked: 3}:                               false,
		{Asked: 3, Came: 1, Controls: 5}:         false,
		{Asked: 3, Came: 1}:                      true,
		{Asked: 3, Came: 2, Controls: 5}:         true,
		{Asked: 1, Came: 1, Controls: 5}:         true,
		{Asked: 3, Controls: 5, ControlsCame: 1}: true,
	} {
		require.Equal(t, believed, answer.IsReliable(), "%+v", answer)
	}
}
