package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/joorsim"
	"joorsync/internal/testenv"
	"joorsync/workflows"
)

// inboxSized is a name that makes a body too large for Temporal, so that it passes through the inbox.
var inboxSized = `"name":"` + strings.Repeat("x", 300<<10) + `"`

// askFeed asks the read API for the changes after a cursor.
func askFeed(t *testing.T, p *testenv.Process, after string) (page struct{ Cursor, Error string }) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, p.AdminURL+"/changes?after="+after, nil)
	require.NoError(t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	require.NoError(t, json.NewDecoder(response.Body).Decode(&page))
	return page
}

func TestEverythingWorksThroughPgBouncerWithAPlainURL(t *testing.T) {
	t.Parallel()
	sim := joorsim.New(joorsim.Options{Seed: 1, Products: 30, PageSize: 10, Credits: 10_000})
	t.Cleanup(sim.Close)
	env := sim.Env()
	env["JOOR_SUBSCRIPTION_URL"], env["JOORSYNC_CREDIT_BUDGET"] = "", "300"
	maps.Copy(env, withMasterKey())
	stack := testenv.NewStack(t, testenv.Options{PgBouncer: true, Env: env})
	serve := stack.Start("serve")
	r := route{stack, t, serve.WebhookURL}
	testenv.Eventually(t, func() error {
		return r.Temporal.GetWorkflow(t.Context(), workflows.ReconcileID("default"), "").Get(t.Context(), nil)
	})
	require.Equal(t, "30", r.value(`SELECT count(*) FROM joor.products`))
	pim := addReceiver(t, stack, "pim", "")

	sim.Edit("100001", joorsim.SKUs)
	sim.Delete("100002")
	require.Equal(t, []string{"100001"}, reconcileResult(t, r.Run("reconcile", "--json"), 0).RepairedIDs)
	r.MustRun("discrepancies", "accept", "--all")
	require.Equal(t, "none", r.shows(100002, "core"))

	r.deliver("small", eventBody("created", 1, 1, `"core"`, `"name":"Crêpe €"`))
	r.deliver("large", eventBody("created", 2, 1, `"core"`, inboxSized))
	require.Equal(t, "Crêpe €", r.shows(1, "core ->> 'name'"))
	require.NotEmpty(t, askFeed(t, serve, "0").Cursor)
	awaitInStep(t, stack, pim)
	for _, command := range []string{
		"migrate", "status", "explain 1", "delivery large", "account add second", "replay --since 2020-01-01T00:00:00Z",
		"destination resume pim", "destination show pim",
	} {
		r.MustRun(strings.Fields(command)...)
	}
	require.Equal(t, 2, strings.Count(r.Run("doctor").Stdout, "takes a write"))
	require.NotContains(t, serve.Logs(), "prepared statement")
}

func TestDeliveriesWaitWhileTheAddressLeadsToAStandby(t *testing.T) {
	t.Parallel()
	stack := testenv.NewStack(t, testenv.Options{PrivatePostgres: true})
	r := route{stack, t, stack.Serve().WebhookURL}
	r.deliver("0", eventBody("created", 100, 1, `"core"`, `"name":"Parka"`))
	r.Cluster.AddStandby()

	r.Cluster.LeadToStandby()
	for product := 1; product < 100; product++ {
		r.post(fmt.Sprint(product), eventBody("created", product, 1, `"core"`, `"name":"Scarf"`))
	}
	require.Contains(t, r.MustRun("explain", "100"), "delivery 0")
	r.MustRun("status")
	require.Equal(t, 2, strings.Count(r.Run("doctor").Stdout, "the server is a standby"))
	require.Equal(t, "1", r.value(`SELECT count(*) FROM joor.products`))

	r.Cluster.LeadToPrimary()
	r.awaitValue("100", `SELECT count(*) FROM joor.products`)
	r.deliver("large", eventBody("created", 101, 1, `"core"`, inboxSized))
}

func TestAProcessDoesNotStartOnADatabaseThatWouldGarbleText(t *testing.T) {
	t.Parallel()
	latin1 := testenv.Database(t, "TEMPLATE template0 LOCALE 'C' ENCODING LATIN1")
	stack := testenv.NewStack(t, testenv.Options{})
	for command, setting := range map[string]string{"serve": "DATABASE_URL", "ingress": "INBOX_DATABASE_URL"} {
		cmd := stack.Command(command)
		cmd.Env = append(cmd.Env, setting+"="+latin1, "JOORSYNC_LISTEN=127.0.0.1:0", "JOORSYNC_ADMIN_LISTEN=127.0.0.1:0")
		result := testenv.Finish(t, cmd)
		require.Equal(t, 1, result.Code)
		require.Contains(t, result.Stderr, "("+setting+"): its encoding is LATIN1")
		require.Contains(t, result.Stderr, "ENCODING 'UTF8'")
	}
}

func TestReadersAreToldOfARestoreUnderARunningProcessBeforeAnythingChanges(t *testing.T) {
	t.Parallel()
	stack := testenv.NewStack(t, testenv.Options{PrivatePostgres: true})
	serve := stack.Serve()
	r := route{stack, t, serve.WebhookURL}
	r.deliver("kept", eventBody("created", 1, 1, `"core"`, `"name":"A"`))
	r.Cluster.AddStandby()
	failOver := r.Cluster.HoldStandbyBack()
	r.deliver("lost", eventBody("created", 2, 1, `"core"`, `"name":"B"`))
	cursor := askFeed(t, serve, "0").Cursor
	awaitListed(r, "Completed", 2)

	failOver()
	r.Reconnect()
	r.awaitValue("true", `SELECT through > 2 FROM joor.changes_pruned`)
	testenv.Eventually(t, func() error {
		if page := askFeed(t, serve, cursor); page.Error != "cursor_unknown" {
			require.Equal(t, "unavailable", page.Error)
			return errors.New(page.Error)
		}
		return nil
	})

	// The command that status gives brings the lost delivery back.
	_, since, _ := strings.Cut(awaitProblems(t, stack, "restored")[0].Remedy, "joorsync replay --since ")
	since, _, _ = strings.Cut(since, ",")
	r.MustRun("replay", "--since", since)
	require.Equal(t, "B", r.shows(2, "core ->> 'name'"))
	require.Equal(t, "{other_timeline,replay}", r.value(`SELECT array_agg(sign ORDER BY noticed_at) FROM joor.restores`))
}

func TestARestoredMirrorIsReconciledByItself(t *testing.T) {
	t.Parallel()
	r := newRecoveryRig(t, joorsim.Options{}, map[string]string{"JOORSYNC_EXPORT_LAG": "0s"})
	r.awaitEqual(t)
	r.sim.Edit(r.sim.IDs()[0], joorsim.SKUs)                                                                                // as if its delivery had been lost with the inbox
	_, err := r.DB.Exec(t.Context(), `TRUNCATE joor.changes RESTART IDENTITY; UPDATE joor.feed_origin SET only_row = true`) // as loading a dump does
	require.NoError(t, err)
	r.awaitEqual(t)
	awaitProblems(t, r.Stack)
}
