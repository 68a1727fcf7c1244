package admin_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"joorsync/internal/admin"
	"joorsync/internal/store"
	"joorsync/internal/testenv"
)

func TestFeedGoesOnFromASnapshot(t *testing.T) {
	h := newHarness(t)
	h.create("1")
	cursor := h.get("/products").Cursor
	h.put("default", "1", `"name":"Parka"`)
	h.put("outlet", "7", `"name":"Scarf"`)
	h.create("2")
	h.remove("1")

	first := h.get("/changes?limit=2&after=" + cursor)
	require.Equal(t, []row{
		{"1", []string{"core"}, false},
		{"2", []string{"core", "images", "skus", "collection_membership"}, false},
	}, first.Changes)
	require.True(t, first.More)

	second := h.get("/changes?limit=2&after=" + first.Cursor)
	require.Equal(t, []row{{"1", []string{}, true}}, second.Changes)
	require.False(t, second.More)

	end := h.get("/changes?after=" + second.Cursor)
	require.Empty(t, end.Changes)
	require.Equal(t, second.Cursor, end.Cursor)
	require.Equal(t, []string{"7"}, ids(h.get("/changes?account=outlet&after=0").Changes))
}

func TestQuietAccountCrossesABusyOnesRowsInBoundedSteps(t *testing.T) {
	h := newHarness(t)
	h.exec(`INSERT INTO joor.changes (account, product_id, sections, deleted)
	        SELECT 'default', n, '{core}', false FROM generate_series(1, 7000) AS n`)
	h.put("outlet", "7", `"name":"Scarf"`)

	first := h.get("/changes?account=outlet&wait=60&after=0")
	require.Empty(t, first.Changes)
	require.True(t, first.More)
	require.Equal(t, []string{"7"}, ids(h.get("/changes?account=outlet&after="+first.Cursor).Changes))
}

func TestPrunedCursorIsAnErrorNotAGap(t *testing.T) {
	h := newHarness(t)
	h.create("1")
	behind := h.get("/products").Cursor
	h.create("2")
	current := h.get("/products").Cursor
	_, err := h.mirror.PruneChanges(t.Context(), time.Now().Add(2*store.BodyRetention), 100)
	require.NoError(t, err)

	h.refused(http.StatusGone, "cursor_expired", "/changes?after="+behind)
	h.refused(http.StatusGone, "cursor_expired", "/changes?after=0")
	require.Empty(t, h.get("/changes?after="+current).Changes, "nothing after this cursor was pruned")
	fresh := h.get("/products").Cursor
	h.create("3")
	require.Equal(t, []string{"3"}, ids(h.get("/changes?after="+current).Changes))
	require.Equal(t, []string{"3"}, ids(h.get("/changes?after="+fresh).Changes))
}

func TestCursorFromBeforeARestoreIsAnErrorEvenOnceTheFeedHasPassedIt(t *testing.T) {
	h := newHarness(t)
	h.create("1")
	atBackup := h.get("/products").Cursor
	h.create("2")
	lost := h.get("/products").Cursor
	h.exec(`DELETE FROM joor.changes WHERE seq > 1; ALTER TABLE joor.changes ALTER seq RESTART 2`)

	h.refused(http.StatusGone, "cursor_unknown", "/changes?after="+lost)
	h.refused(http.StatusGone, "cursor_unknown", "/changes?after=2")
	h.create("3", "4")
	h.refused(http.StatusGone, "cursor_unknown", "/changes?after="+lost)
	require.Equal(t, []string{"3", "4"}, ids(h.get("/changes?after="+atBackup).Changes))
}

func TestLongPollsShareOneConnectionAndWakeOnTheirAccountsChange(t *testing.T) {
	h := newHarness(t)
	const waiters = 100
	var group errgroup.Group
	for range waiters {
		group.Go(func() error {
			r, err := h.try("/changes?after=0&wait=60")
			if err == nil && !slices.Equal(ids(r.Changes), []string{"1"}) {
				err = fmt.Errorf("woke with %s", r.raw)
			}
			return err
		})
	}
	testenv.Eventually(t, func() error {
		if n := h.inFlight.Load(); n < waiters {
			return fmt.Errorf("%d are waiting", n)
		}
		return nil
	})

	h.put("outlet", "7", `"name":"Scarf"`)
	idle := h.get("/changes?after=0&wait=1") // on the pool's only connection
	require.Empty(t, idle.Changes)
	require.NotEqual(t, "0", idle.Cursor)
	require.GreaterOrEqual(t, h.inFlight.Load(), int64(waiters))

	h.create("1")
	require.NoError(t, group.Wait())
}

func TestOutageIs503AndPasses(t *testing.T) {
	var proxy *testenv.Proxy
	h := newHarness(t, func(o *admin.Options) {
		database := testenv.Database(t)
		testenv.MirrorAt(t, database)
		proxy, database = testenv.ProxyDatabase(t, database)
		o.Mirror = openMirror(t, database)
	})
	h.get("/products")
	proxy.Cut()
	for _, path := range []string{"/products", "/products/1", "/changes?after=0&wait=60"} {
		h.refused(http.StatusServiceUnavailable, "unavailable", path)
	}
	proxy.Restore()
	h.get("/products")
}
