package e2e

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"joorsync/internal/catalog"
	"joorsync/internal/testenv"
)

var upgradeSave = flag.String("upgrade.save", "", "save this build's data and histories under this name, for later builds to open")

const (
	upgradeDir = "testdata/upgrade"
	// The key of the stored secret in the dumps. It guards nothing else.
	upgradeMasterKey = "dXBncmFkZS10ZXN0LWtleS1vZi0zMi1ieXRlcy4uLi4="
	// What consumers could read. Later versions may add columns, but not change these.
	upgradeVisible = `
		SELECT concat_ws(' | ', 'product', account, product_id, extract(epoch FROM version_at), core, images, colors, prices, collections) FROM joor.products
		UNION ALL SELECT concat_ws(' | ', 'change', seq, account, product_id, sections, deleted) FROM joor.changes
		UNION ALL SELECT concat_ws(' | ', 'delivery', account, delivery_id, product_id, event, outcome, extract(epoch FROM received_at)) FROM joor.deliveries
		UNION ALL SELECT concat_ws(' | ', 'discrepancy', account, product_id, kind, ours, theirs) FROM joor.discrepancies
		ORDER BY 1`
)

func TestAnEarlierVersionsDataOpensWhole(t *testing.T) {
	t.Parallel()
	if *upgradeSave != "" {
		saveForUpgrade(t, filepath.Join(upgradeDir, *upgradeSave))
	}
	versions, err := os.ReadDir(upgradeDir)
	require.NoError(t, err)
	require.NotEmpty(t, versions)
	for _, version := range versions {
		t.Run(version.Name(), func(t *testing.T) { openSaved(t, filepath.Join(upgradeDir, version.Name())) })
	}
}

func openSaved(t *testing.T, dir string) {
	read := func(name string) []byte {
		content, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(t, err)
		return content
	}
	stack := testenv.NewStack(t, testenv.Options{Env: withMasterKey()})
	for name, url := range map[string]string{"mirror.sql": stack.DatabaseURL, "inbox.sql": stack.InboxURL} {
		_, err := testenv.Pool(t, url).Exec(t.Context(), string(read(name)))
		require.NoError(t, err)
	}
	stack.MustRun("migrate")
	var visible []string
	require.NoError(t, json.Unmarshal(read("visible.json"), &visible))
	require.ElementsMatch(t, visible, upgradeVisibleRows(t, stack))
	var upgraded time.Time
	require.NoError(t, stack.DB.QueryRow(t.Context(), `SELECT now()`).Scan(&upgraded))
	catalogThen := stack.MustRun("products", "--json")
	require.Contains(t, stack.MustRun("products", "--deleted", "--search", "100001"), "100001")
	require.Regexp(t, `JOOR_WEBHOOK_SECRET +stored`, stack.MustRun("secret", "list", "--account", "second"))

	require.Regexp(t, `deleted \S+ by decision joorsync:accept/`, stack.MustRun("explain", "100001"))

	hasDestination := filepath.Base(dir) != "0.1.0"
	if hasDestination {
		requireSavedDestination(t, stack)
	}

	// A workflow that the earlier version started, and no worker had taken up.
	open, err := client.HistoryFromJSON(bytes.NewReader(read("open.json")), client.HistoryJSONOptions{})
	require.NoError(t, err)
	started := open.GetEvents()[0].GetWorkflowExecutionStartedEventAttributes()
	_, err = stack.Temporal.ExecuteWorkflow(t.Context(),
		client.StartWorkflowOptions{ID: started.GetWorkflowId(), TaskQueue: started.GetTaskQueue().GetName()},
		started.GetWorkflowType().GetName(), json.RawMessage(started.GetInput().GetPayloads()[0].GetData()))
	require.NoError(t, err)

	r := route{stack, t, stack.Start("serve").WebhookURL}
	for id, product := range map[string]int{"open": 3, "pending": 4} {
		_, err := r.await(id)
		require.NoError(t, err)
		require.Equal(t, id, r.shows(product, "core->>'name'"))
	}
	// Versions, tombstones and delivery IDs are all remembered.
	require.Equal(t, catalog.OutcomeDiscarded, r.deliver("older", eventBody("updated", 1, 1, `"core"`, `"name":"older"`)).Outcome)
	require.Equal(t, catalog.OutcomeDiscarded, r.deliver("late", eventBody("updated", 2, 9, `"core"`, `"name":"late"`)).Outcome)
	r.deliver("retried", eventBody("updated", 1, 9, `"core"`, `"name":"again"`))
	require.Equal(t, "retried", r.shows(1, "core->>'name'"))

	// The history goes on from what the mirror held.
	r.deliver("renamed", eventBody("updated", 1, 20, `"core"`, `"name":"renamed"`))
	require.Contains(t, stack.MustRun("changes", "--product", "1"), "name retried → renamed")
	require.JSONEq(t, catalogThen, stack.MustRun("products", "--json", "--at", upgraded.Format(time.RFC3339Nano)))
	if hasDestination {
		resumeSavedDestination(t, stack)
	}
}

func upgradeVisibleRows(t *testing.T, stack *testenv.Stack) []string {
	rows, _ := stack.DB.Query(t.Context(), upgradeVisible)
	visible, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err)
	return visible
}

func TestABuildRefusesANewerSchema(t *testing.T) {
	t.Parallel()
	stack := testenv.NewStack(t, testenv.Options{})
	stack.MustRun("migrate")
	_, err := stack.DB.Exec(t.Context(), `INSERT INTO joor.mirror_migrations (version_id, is_applied) VALUES (9999, true)`)
	require.NoError(t, err)
	server := stack.Start("serve")
	require.Error(t, server.Wait())
	require.Contains(t, server.Logs(), "its schema is at version 9999")
	require.Contains(t, stack.Run("status").Stderr, "run the newer joorsync")
}
