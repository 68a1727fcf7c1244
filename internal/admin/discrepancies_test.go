package admin_test

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDiscrepanciesAreReadInPages(t *testing.T) {
	h := newHarness(t)
	var want []string
	for i := 10; i < 30; i++ {
		want = append(want, fmt.Sprint("a:", i))
	}
	h.create(want...)
	h.put("outlet", "b", `"name":"Coat"`)
	h.exec(`
		INSERT INTO joor.disputes (account, product_id, part, kind, ours, theirs, version_at, ours_at, values_hash, from_file, workflow_id, seen_at)
		SELECT account, product_id, 'core', 'tie', core, '{"name": "Cape"}', version_at, (state -> 'parts' -> 0 ->> 'arrived_at')::timestamptz, 0, false, 'run', now()
		FROM joor.product_state`)

	require.Equal(t, want, ids(h.get("/discrepancies").Discrepancies))
	first := h.get("/discrepancies?account=*&limit=16")
	require.Contains(t, first.raw, `"differences":[{"kind":"changed","field":"name","where":[],"before":"Coat","after":"Cape"}]`)
	last := h.get("/discrepancies?account=*&limit=5&after=" + url.QueryEscape(*first.Next))
	require.Equal(t, append(want, "b"), ids(append(first.Discrepancies, last.Discrepancies...)))
	require.Nil(t, last.Next)
	h.refused(http.StatusBadRequest, "bad_request", "/discrepancies?after=10")
}
