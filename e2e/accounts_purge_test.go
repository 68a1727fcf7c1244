package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/catalog"
	"joorsync/internal/inspect"
	"joorsync/internal/joorsim"
	"joorsync/internal/starter"
	"joorsync/internal/testenv"
	"joorsync/workflows"
)

// markedProduct has the marker of its account for a name.
func markedProduct(account, id string) string {
	return fmt.Sprintf(`{"id":%q,"version_at":%q,"name":%q}`, id, time.Now().UTC().Format(time.RFC3339Nano), markerOf(account))
}

func markerOf(account string) string { return "marker-of-" + account + "-alone" }

func markedCreation(account, deliveryID, productID string) joorsim.Delivery {
	return joorsim.Delivery{ID: deliveryID, Body: []byte(`{"event":"product.created","data":{"product":` + markedProduct(account, productID) + `}}`)}
}

// spreadMarker leaves an account's marker by every path: applied, failed, dropped, through the inbox, from a file and captured.
func (s accountsStack) spreadMarker(account, route string) {
	t, ctx := s.t, s.t.Context()
	failing := joorsim.Delivery{ID: "failing", Body: []byte(`{"event":"product.updated","note":"` + markerOf(account) + `"}`)}
	for _, d := range []joorsim.Delivery{markedCreation(account, "acme", "1"), markedCreation(account, "acme", "2"), failing} {
		s.await("it is accepted", func() bool { return joorsim.Post(ctx, route, d).Accepted() })
	}
	queued := catalog.Delivery{Account: account, ID: "queued", ReceivedAt: catalog.Arrival(time.Now()), Body: markedCreation(account, "", "3").Body}
	require.NoError(t, testenv.InboxAt(t, s.InboxURL).Put(ctx, queued))
	s.await("all have their effect", func() bool {
		return s.count(`(SELECT count(*) FROM joor.ledger WHERE account = '`+account+`') + count(*) FROM joor.dropped_events WHERE account = '`+account+`'`) == 4
	})
	loaded := s.runWith("["+markedProduct(account, "1")+","+markedProduct(account, "4")+"]", nil, "reconcile", "--account", account, "--file", "-")
	require.Zero(t, loaded.Code, loaded.Stderr)
	unsigned, err := http.Post(route, "application/json", strings.NewReader(markerOf(account)))
	require.NoError(t, err)
	require.NoError(t, unsigned.Body.Close())
}

func TestAPurgeLeavesTheAccountsContentNowhere(t *testing.T) {
	t.Parallel()
	captured, ctx := t.TempDir(), t.Context()
	s := newAccountsStack(t, testenv.Options{Env: map[string]string{"JOORSYNC_CAPTURE_DIR": captured}})
	sim := accountsSim(t, joorsim.Options{Seed: 1, Products: 5})
	for _, account := range []string{"acme", "acme-2"} {
		s.add(account, sim)
		s.set(account, "JOOR_CLIENT_ID", sim.Env()["JOOR_CLIENT_ID"])
		s.set(account, "JOOR_CLIENT_SECRET", sim.Env()["JOOR_CLIENT_SECRET"])
	}
	serve := s.Start("serve")
	for _, account := range []string{"acme", "acme-2"} {
		s.awaitMirror(account, sim)
		s.spreadMarker(account, serve.WebhookURL+"/"+account)
	}
	s.spreadMarker("default", serve.WebhookURL)
	places := func() map[string]string {
		files, err := filepath.Glob(filepath.Join(captured, "*"))
		require.NoError(t, err)
		var requests []byte
		for _, file := range files {
			request, err := os.ReadFile(file)
			require.NoError(t, err)
			requests = append(requests, request...)
		}
		return map[string]string{"mirror": secrecyDump(t, s.DB), "inbox": secrecyDump(t, s.InboxDB), "histories": secrecyHistories(s), "captures": string(requests)}
	}
	for place, text := range places() {
		require.NotEmpty(t, secrecyFind(text, markerOf("acme")), "the search is blind in the %s", place)
	}

	// One delivery waits in its workflow, and JOOR sends more until the route is gone.
	s.exec(`CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''not yet''; END';
		CREATE TRIGGER refuse BEFORE INSERT ON joor.ledger FOR EACH ROW WHEN (NEW.delivery_id = 'held') EXECUTE FUNCTION refuse()`)
	require.True(t, joorsim.Post(ctx, serve.WebhookURL+"/acme", markedCreation("acme", "held", "5")).Accepted())
	sending, stopSending := context.WithCancel(ctx)
	var sender sync.WaitGroup
	sender.Go(func() {
		for n := 0; sending.Err() == nil; n++ {
			joorsim.Post(sending, serve.WebhookURL+"/acme", markedCreation("acme", fmt.Sprint("late-", n), fmt.Sprint("late-", n)))
			time.Sleep(100 * time.Millisecond)
		}
	})
	result := s.Run("account", "remove", "acme", "--purge", "--yes")
	stopSending()
	sender.Wait()
	t.Log(result.Stdout, result.Stderr)
	require.Zero(t, result.Code)
	require.Contains(t, result.Stdout, "backups")

	after := places()
	for place, text := range after {
		require.Empty(t, secrecyFind(text, markerOf("acme")), place)
		require.NotEmpty(t, secrecyFind(text, markerOf("acme-2")), place)
		require.NotEmpty(t, secrecyFind(text, markerOf("default")), place)
	}
	require.NotContains(t, after["inbox"], `"acme"`)
	require.NotContains(t, after["histories"], `"account":"acme"`)
	for account, gone := range map[string]bool{"acme": true, "acme-2": false} {
		_, err := s.Temporal.DescribeWorkflowExecution(ctx, "temporal-sys-scheduler:"+workflows.MonitorID(account), "")
		require.Equal(t, gone, starter.IsGone(err), "the history of the schedule of %s: %v", account, err)
	}
	require.Positive(t, s.count(`count(*) FROM joor.changes WHERE account = 'acme' AND product_id LIKE 'late-%'`))
	require.Zero(t, s.count(`count(*) FROM (
		SELECT DISTINCT ON (product_id) deleted FROM joor.changes WHERE account = 'acme' ORDER BY product_id, seq DESC) AS last WHERE NOT deleted`))
	require.Zero(t, s.count(`count(*) FROM joor.changes WHERE account <> 'acme' AND deleted`))
	reply, err := http.Get(serve.AdminURL + "/changes?account=acme&after=0&limit=1000")
	require.NoError(t, err)
	defer reply.Body.Close()
	feed, err := io.ReadAll(reply.Body)
	require.NoError(t, err)
	require.Contains(t, string(feed), `"deleted":true`)

	require.Regexp(t, `(?s)products +0,.*mirror +0\n.*inbox +0\n.*Temporal +0\n.*Purged`, s.MustRun("account", "remove", "acme", "--purge", "--yes"))

	// An account of the same name starts with nothing, not even the delivery that was terminated.
	s.MustRun("account", "add", "acme")
	var report inspect.Status
	require.NoError(t, json.Unmarshal([]byte(s.MustRun("status", "--account", "acme", "--check", "--json")), &report))
	require.Zero(t, report.Accounts[0].Unrepaired)
}

func (s accountsStack) exec(sql string) {
	s.t.Helper()
	_, err := s.DB.Exec(s.t.Context(), sql)
	require.NoError(s.t, err)
}
