package store_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"joorsync/internal/catalog"
	"joorsync/internal/catalog/catalogtest"
	"joorsync/internal/store"
	"joorsync/internal/store/discrepancies"
	"joorsync/internal/store/history"
)

// everyRow is all the rows of a relation like joor.products, as text.
func everyRow(relation string) string {
	return `SELECT coalesce(string_agg(p::text, E'\n' ORDER BY account, product_id), '') FROM ` + relation + ` AS p`
}

func productsAt(at time.Time) string {
	return everyRow(`joor.products_at('` + at.Format(time.RFC3339Nano) + `')`)
}

func (m testMirror) now() time.Time {
	now, err := m.ServerTime(m.t.Context())
	require.NoError(m.t, err)
	return now
}

func (m testMirror) history() string {
	return m.value(`SELECT coalesce(string_agg(concat_ws(' ', product_id, part, before - 'version_at', '>', after - 'version_at', source, source_id), E'\n' ORDER BY seq, part), '') FROM joor.history`)
}

func (m testMirror) index() {
	m.t.Helper()
	for more := true; more; {
		var err error
		more, err = m.SearchIndex.Advance(m.t.Context())
		require.NoError(m.t, err)
	}
}

func (m testMirror) pruneHistory(to time.Time, limit int) {
	m.t.Helper()
	for passed := 1; passed > 0; {
		var err error
		passed, err = history.Prune(m.t.Context(), m.DB, to, limit)
		require.NoError(m.t, err)
	}
}

// changeAtRandom changes the mirror by every path, and calls step after each transaction or run.
func (m testMirror) changeAtRandom(t *rapid.T, step func()) {
	m.exec(`DELETE FROM joor.product_state; DELETE FROM joor.ledger; DELETE FROM joor.disputes; DELETE FROM joor.reconcile_runs`)
	waiting := catalogtest.WithRepeats(t, catalogtest.Deliveries(t)) // a repeat that arrived earlier settles its product again
	for second := 10; len(waiting) > 0; second++ {
		n := rapid.IntRange(1, min(4, len(waiting))).Draw(t, "batch")
		m.apply(waiting[:n]...)
		waiting = waiting[n:]
		step()
		if rapid.IntRange(0, 3).Draw(t, "reconcile") > 0 {
			continue
		}
		fields := fmt.Sprintf(`"tags":[%d],"prices":[%d]`, rapid.IntRange(1, 3).Draw(t, "tag"), rapid.IntRange(1, 3).Draw(t, "price"))
		m.export(second, exportedAt(rapid.IntRange(1, 3).Draw(t, "exported"), rapid.IntRange(1, 9).Draw(t, "version"), fields))
		step()
		m.decideAll(discrepancies.Accepted)
		step()
	}
}

func TestProductsAtEachMomentAreWhatTheMirrorThenHeld(t *testing.T) {
	t.Parallel()
	m := newTestMirror(t)
	sources := map[string]bool{}
	rapid.Check(t, func(t *rapid.T) {
		var (
			moments []time.Time
			held    []string
		)
		m.changeAtRandom(t, func() { moments, held = append(moments, m.now()), append(held, m.value(everyRow(`joor.products`))) })
		for i, at := range moments {
			require.Equal(t, held[i], m.value(productsAt(at)))
		}
		require.Empty(t, m.value(brokenChains))
		found, err := store.Values[string](m.db.Query(m.t.Context(), `SELECT source FROM joor.history`))
		require.NoError(t, err)
		for _, source := range found {
			sources[source] = true
		}

		first := rapid.IntRange(0, len(moments)-1).Draw(t, "pruned to")
		since := `SELECT coalesce(string_agg(h::text, E'\n' ORDER BY seq, part), '') FROM joor.history AS h`
		kept := m.value(since + ` WHERE changed_at > '` + moments[first].Format(time.RFC3339Nano) + `'`)
		m.index()
		m.pruneHistory(moments[first], rapid.IntRange(1, 5).Draw(t, "at a time"))
		for i, at := range moments[first:] {
			require.Equal(t, held[first+i], m.value(productsAt(at)))
		}
		require.Equal(t, kept, m.value(since))
		_, err = m.db.Exec(m.t.Context(), productsAt(moments[first].Add(-time.Microsecond)))
		require.ErrorContains(t, err, "the history begins at")
	})
	require.Equal(t, map[string]bool{"delivery": true, "export": true, "decision": true}, sources)
}

// brokenChains lists the rows of the history that change nothing, are not in the feed, or do not
// begin with what the row before left. It also checks the rows within a batch, which no moment shows.
const brokenChains = `
	WITH parts AS (
		SELECT seq, product_id, p AS part, h.part = 'product' AS whole,
		       CASE WHEN h.part = p THEN before WHEN p = 'core' THEN before - lists ELSE before -> p END AS before,
		       CASE WHEN h.part = p THEN after WHEN p = 'core' THEN after - lists ELSE after -> p END AS after
		FROM joor.history AS h, unnest('{core,images,colors,prices,collections}'::text[]) AS p,
		     CAST('{id,version_at,images,colors,prices,collections}' AS text[]) AS lists
		WHERE h.part IN (p, 'product'))
	SELECT coalesce(string_agg(c::text, E'\n'), '')
	FROM (SELECT *, lag(after) OVER (PARTITION BY product_id, part ORDER BY seq) AS left_before FROM parts) AS c
	WHERE before IS DISTINCT FROM left_before OR before IS NOT DISTINCT FROM after
	OR NOT EXISTS (SELECT FROM joor.changes WHERE (seq, product_id, deleted) = (c.seq, c.product_id, c.after IS NULL))`

func TestChangesThatShareABatchKeepTheirOwnRows(t *testing.T) {
	t.Parallel()
	m := newTestMirror(t)
	m.apply(renaming("a", 1, 1))
	m.apply(renaming("b", 1, 3), renaming("stale", 1, 2), renaming("c", 1, 4), deleting("d", 1, 5))
	const lists = `"colors": [], "images": [], "prices": [], "collections": []`
	require.Equal(t, `1 product > {"id": "1", "name": "v1", `+lists+`} delivery a
1 core {"name": "v1"} > {"name": "v3"} delivery b
1 core {"name": "v3"} > {"name": "v4"} delivery c
1 product {"id": "1", "name": "v4", `+lists+`} > delivery d`, m.history())
}

func TestPruningLeavesOnlyWhatStillHeld(t *testing.T) {
	t.Parallel()
	m := newTestMirror(t)
	m.apply(renaming("a", 1, 1), renaming("b", 1, 2), renaming("c", 1, 3))
	const stored = `SELECT concat_ws(' ', (SELECT count(*) FROM joor.revisions), (SELECT string_agg(value ->> 'name', ' ' ORDER BY revision) FROM joor.past_values))`
	require.Equal(t, "3 v1 v2", m.value(stored), "the current value is not stored again")
	then := m.now()
	m.apply(renaming("d", 1, 4))

	m.pruneHistory(then, 100)
	require.Equal(t, "4 v1 v2 v3", m.value(stored), "the search index has not been there yet")
	m.index()
	m.pruneHistory(then, 100)
	require.Equal(t, "2 v3", m.value(stored))
}

func TestAChangeIsNotMadeWithoutItsHistory(t *testing.T) {
	t.Parallel()
	m := newTestMirror(t)
	m.apply(renaming("a", 1, 1))
	for _, write := range []string{ // as 0.1.0 writes
		`UPDATE joor.product_state SET core = '{}'`,
		`INSERT INTO joor.product_state (account, product_id, live, shown, state) VALUES ('default', '2', true, 0, '{}')`,
	} {
		_, err := m.db.Exec(t.Context(), write)
		require.ErrorContains(t, err, "upgrade this joorsync")
	}

	m.exec(`ALTER TABLE joor.revisions ADD CHECK (source_id <> 'b')`)
	require.True(t, m.apply(renaming("b", 1, 2))[0].Postponed)
	require.Equal(t, "v1 0", m.value(`SELECT concat_ws(' ', core ->> 'name', (SELECT count(*) FROM joor.past_values)) FROM joor.products`))
}

func TestAProductsHistoryGoesWithItsRow(t *testing.T) {
	t.Parallel()
	m := newTestMirror(t)
	for i, erase := range []string{`DELETE FROM joor.product_state`, `TRUNCATE joor.product_state`} {
		receipts := m.apply(renaming(fmt.Sprint("a", i), 1, 1), renaming(fmt.Sprint("b", i), 1, 2))
		require.Equal(t, catalog.OutcomeApplied, receipts[1].Outcome)
		m.index()
		const rows = `SELECT (SELECT count(*) FROM joor.revisions) + (SELECT count(*) FROM joor.past_values) + (SELECT count(*) FROM joor.search)`
		require.Equal(t, "4", m.value(rows))
		m.exec(erase)
		require.Equal(t, "0", m.value(rows))
	}
}
