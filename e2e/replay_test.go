package e2e

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/workflowservice/v1"

	"joorsync/internal/replay"
	"joorsync/internal/testenv"
)

// awaitListed waits for Temporal's list, which lags, to have so many deliveries in a state.
func awaitListed(r route, status string, count int64) {
	testenv.Eventually(r.t, func() error {
		listed, err := r.Temporal.CountWorkflow(r.t.Context(), &workflowservice.CountWorkflowExecutionsRequest{
			Query: `WorkflowType = 'ApplyDelivery' AND ExecutionStatus = '` + status + `'`,
		})
		if err == nil && listed.GetCount() != count {
			return errors.New("the list of workflows is behind")
		}
		return err
	})
}

func TestAReplayKeepsItsStampSoTheLaterOfATieWins(t *testing.T) {
	t.Parallel()
	stack := testenv.NewStack(t, testenv.Options{})
	// With no inbox and no worker, each delivery waits in its workflow.
	ingress := stack.Start("ingress", "INBOX_DATABASE_URL=postgres://"+testenv.FreeAddress(t)+"/none")
	ingress.AwaitLog("connected to Temporal")
	r := route{stack, t, ingress.WebhookURL}
	r.post("a", eventBody("updated", 1, 2, `"core","images"`, `"name":"A","images":["front"]`))
	r.post("b", eventBody("updated", 1, 2, `"core"`, `"name":"B"`))
	require.NoError(t, stack.Temporal.TerminateWorkflow(t.Context(), "a", "", "so that it runs last"))
	stack.Start("worker")
	_, err := r.await("b")
	require.NoError(t, err)

	awaitListed(r, "Terminated", 1)
	require.Regexp(t, `default +a +applied +images`, stack.MustRun("replay", "--failed"))
	require.Equal(t, `{"name": "B"}["front"]`, r.shows(1, "core::text || images::text"))
	require.Equal(t, "No delivery has failed.\n", stack.MustRun("replay", "--failed"))

	r.post("bad", "not JSON")
	_, err = r.await("bad")
	require.Error(t, err)
	again := stack.Run("replay", "bad")
	require.Equal(t, 1, again.Code)
	require.Contains(t, again.Stdout, "not valid JSON")
	require.Contains(t, stack.Run("replay", "unheard-of").Stderr, "not found in the ledger, the inbox or Temporal")
}

func TestARestoredMirrorIsRefilledFromTemporalAndTheInbox(t *testing.T) {
	t.Parallel()
	stack := testenv.NewStack(t, testenv.Options{})
	r := route{stack, t, stack.Serve().WebhookURL}
	large := `"name":"` + strings.Repeat("x", 300<<10) + `"`
	since := time.Now().Format(time.RFC3339)
	r.deliver("small", eventBody("created", 1, 1, `"core"`, `"name":"A"`))
	r.deliver("large", eventBody("created", 2, 1, `"core"`, large))
	r.deliver("delete", deleteBody(1))
	const state = `SELECT string_agg(product_id || state::text || core::text, '' ORDER BY product_id) FROM joor.product_state`
	before := r.value(state)
	r.deliver("lost", eventBody("created", 3, 1, `"core"`, large))
	awaitListed(r, "Completed", 4)
	testenv.Eventually(t, func() error {
		gone, err := stack.InboxDB.Exec(t.Context(), `DELETE FROM joor.inbox WHERE delivery_id = 'lost' AND started`)
		if err == nil && gone.RowsAffected() == 0 {
			return errors.New("the inbox row is still pending")
		}
		return err
	})
	_, err := stack.DB.Exec(t.Context(), `TRUNCATE joor.product_state, joor.ledger, joor.changes`)
	require.NoError(t, err)

	refill := stack.Run("replay", "--since", since, "--json")
	require.Equal(t, 1, refill.Code, refill.Stderr)
	var report replay.Refilled
	require.NoError(t, json.Unmarshal([]byte(refill.Stdout), &report))
	require.Equal(t, 3, report.Restored)
	require.Len(t, report.Lost, 1)
	require.Equal(t, "lost", report.Lost[0].DeliveryID)
	require.Empty(t, report.Gaps)
	require.Equal(t, before, r.value(state))

	require.Contains(t, stack.Run("replay", "--since", "2020-01-01T00:00:00Z").Stdout, "Temporal keeps nothing from before")
}
