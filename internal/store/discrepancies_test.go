package store_test

import (
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"joorsync/internal/store/discrepancies"
)

// inTwoAccounts has three discrepancies in the default account, and the same in acme.
func inTwoAccounts(t *testing.T) testMirror {
	m := newTestMirror(t)
	m.export(10, exportedAt(1, 1, `"images":[60.00],"prices":[1]`), exportedAt(2, 1, `"images":[1],"prices":[1]`))
	m.export(20, exportedAt(1, 2, `"images":[],"prices":[]`), exportedAt(2, 2, `"images":[],"prices":[1]`))
	m.exec(`INSERT INTO joor.product_state SELECT (jsonb_populate_record(p, '{"account": "acme"}')).* FROM joor.product_state AS p;
		INSERT INTO joor.disputes SELECT (jsonb_populate_record(d, '{"account": "acme"}')).* FROM joor.disputes AS d`)
	return m
}

func TestDiscrepanciesAreListedInPagesAcrossAccounts(t *testing.T) {
	t.Parallel()
	m := inTwoAccounts(t)
	pages := func(sel discrepancies.Selection) (keys []string) {
		for {
			page, err := m.Discrepancies.List(t.Context(), sel, 2)
			require.NoError(t, err)
			if len(page) == 0 {
				return keys
			}
			for _, row := range page {
				keys, sel.After = append(keys, row.Account+" "+row.ProductID+" "+row.Part), row.Key()
			}
		}
	}
	all := []string{"acme 1 images", "acme 1 prices", "acme 2 images", "default 1 images", "default 1 prices", "default 2 images"}
	require.Equal(t, all, pages(discrepancies.Selection{}))
	require.Equal(t, all[3:], pages(discrepancies.Selection{Account: "default"}))
	require.Equal(t, []string{all[2], all[5]}, pages(discrepancies.Selection{ProductIDs: []string{"2"}}))

	first, err := m.Discrepancies.List(t.Context(), discrepancies.Selection{}, 1)
	require.NoError(t, err)
	encoded, err := json.Marshal(first[0])
	require.NoError(t, err)
	require.Contains(t, string(encoded), `"ours":[60.00],"theirs":[]`)
	require.NotContains(t, string(encoded), "dismissed")
}

func TestADecisionWithoutAnAccountReachesNone(t *testing.T) {
	t.Parallel()
	m := inTwoAccounts(t)
	impact, err := m.Discrepancies.Impact(t.Context(), discrepancies.Selection{})
	require.NoError(t, err)
	require.Zero(t, impact.Discrepancies)
	_, _, err = m.Discrepancies.Decide(t.Context(), discrepancies.Decision{Verb: discrepancies.Accepted, ListedAt: time.Now().Add(time.Hour)})
	require.NoError(t, err)
	require.Equal(t, "6", m.value(`SELECT count(*) FROM joor.discrepancies`))
}
