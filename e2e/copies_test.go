package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"joorsync/activities"
	"joorsync/internal/testenv"
	"joorsync/workflows"
)

// twoWays has an ingress for each way in which a delivery is stored, and no worker yet.
func twoWays(t *testing.T) (viaTemporal, viaInbox route) {
	stack := testenv.NewStack(t, testenv.Options{})
	stack.MustRun("migrate")
	first := stack.Start("ingress", "INBOX_DATABASE_URL=postgres://"+testenv.FreeAddress(t)+"/none")
	second := stack.Start("ingress", "TEMPORAL_ADDRESS="+testenv.FreeAddress(t))
	first.AwaitLog("connected to Temporal")
	return route{stack, t, first.WebhookURL}, route{stack, t, second.WebhookURL}
}

func TestADeliverysEarliestArrivalCountsWhicheverCopyIsAppliedFirst(t *testing.T) {
	t.Parallel()
	const products = 20
	viaTemporal, viaInbox := twoWays(t)
	for n := range products {
		viaTemporal.post(fmt.Sprint("delete", n), deleteBody(n))
		viaTemporal.post(fmt.Sprint("return", n), eventBody("created", n, 1, `"core"`, `"name":"A"`))
		viaInbox.post(fmt.Sprint("delete", n), deleteBody(n))
		require.NoError(t, viaTemporal.Temporal.TerminateWorkflow(t.Context(), fmt.Sprint("delete", n), "", "so that it runs last"))
	}
	r := viaTemporal
	r.Start("worker")
	r.awaitValue(fmt.Sprint(2*products), `SELECT count(*) FROM joor.deliveries`)
	require.Equal(t, "0", r.value(`SELECT count(*) FROM joor.products`), "only the repeat of each delete is known yet")

	awaitListed(r, "Terminated", products)
	r.MustRun("replay", "--failed")
	require.Equal(t, fmt.Sprint(products), r.value(`SELECT count(*) FROM joor.products WHERE core->>'name' = 'A'`))
	require.Equal(t, "false", r.value(`SELECT deleted FROM joor.changes WHERE product_id = '0' ORDER BY seq DESC LIMIT 1`))
	require.Equal(t, "delete0 return0", r.value(`SELECT string_agg(delivery_id, ' ' ORDER BY received_at) FROM joor.deliveries WHERE product_id = '0'`))
}

func TestASecondEventUnderOneIDIsDroppedAndShown(t *testing.T) {
	t.Parallel()
	viaTemporal, viaInbox := twoWays(t)
	viaTemporal.Start("worker")
	product := 0
	for _, first := range []route{viaTemporal, viaInbox} {
		for _, second := range []route{viaTemporal, viaInbox} {
			product += 2
			id, body := fmt.Sprint("d", product), eventBody("created", product, 1, `"core"`, `"name":"A"`)
			first.deliver(id, body)
			second.post(id, strings.Replace(body, `{`, `{"attempt":2,`, 1)) // the same event
			for range 2 {
				second.post(id, eventBody("created", product+1, 1, `"core"`, `"name":"B"`))
			}
			first.awaitValue(fmt.Sprint(product+1), `SELECT string_agg(product_id, ' ') FROM joor.dropped_events WHERE delivery_id = $1`, id)
			require.Equal(t, "none", first.shows(product+1, "core"))
			require.True(t, first.doubts(product+1))
			require.False(t, first.doubts(product))
			require.Regexp(t, fmt.Sprint(`Dropped +\S+ +product.created `, product+1), first.MustRun("delivery", id))
		}
	}
}

func TestADeliveryIsAppliedThoughAPersonHasTakenItsWorkflowID(t *testing.T) {
	t.Parallel()
	viaTemporal, viaInbox := twoWays(t)
	viaTemporal.Start("worker")
	for product, r := range []route{viaTemporal, viaInbox} {
		id := fmt.Sprint(1001 + product)
		_, err := r.Temporal.ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{ID: id, TaskQueue: workflows.TaskQueue}, "Prune")
		require.NoError(t, err)
		r.post(id, eventBody("created", product, 1, `"core"`, `"name":"A"`))
		r.awaitValue("applied", `SELECT outcome FROM joor.deliveries WHERE delivery_id = $1`, id)
	}
	awaitListed(viaTemporal, "Completed", 2)
}

// runAgain starts a delivery's workflow as the UI does, with its last input and an edit to that.
func (r route) runAgain(id string, edit *strings.Replacer) (result string, err error) {
	r.t.Helper()
	ctx := r.t.Context()
	started, err := r.Temporal.GetWorkflowHistory(ctx, id, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT).Next()
	require.NoError(r.t, err)
	input := string(started.GetWorkflowExecutionStartedEventAttributes().GetInput().GetPayloads()[0].GetData())
	if edit != nil {
		require.NotEqual(r.t, input, edit.Replace(input))
		input = edit.Replace(input)
	}
	run, err := r.Temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{ID: id, TaskQueue: workflows.TaskQueue}, "ApplyDelivery", json.RawMessage(input))
	require.NoError(r.t, err)
	var raw json.RawMessage
	err = run.Get(ctx, &raw)
	return string(raw), err
}

func TestARunByHandIsARepeatAndNeverReplacesWhatWasSigned(t *testing.T) {
	t.Parallel()
	viaTemporal, viaInbox := twoWays(t)
	r := viaTemporal
	r.post("stopped", eventBody("created", 9, 1, `"core"`, `"name":"signed"`))
	require.NoError(t, r.Temporal.TerminateWorkflow(t.Context(), "stopped", "", "by a person"))
	r.Start("worker")

	for product, way := range []route{viaTemporal, viaInbox} {
		id := fmt.Sprint("applied", product)
		first, err := json.Marshal(way.deliver(id, eventBody("created", product, 1, `"core"`, `"name":"A"`)))
		require.NoError(t, err)
		require.NotContains(t, string(first), "repeat")
		again, err := r.runAgain(id, nil)
		require.NoError(t, err)
		require.Contains(t, again, `"repeat":true`)
		require.Contains(t, r.MustRun("replay", id), "a repeat")
	}

	signed := eventBody("updated", 5, 1, `"images"`, `"images":7`)
	r.post("failed", signed)
	_, err := r.await("failed")
	require.Error(t, err)
	_, err = r.runAgain("failed", strings.NewReplacer(`:7}`, `:[7]}`))
	require.ErrorContains(t, err, "has been edited")
	require.Equal(t, signed, r.MustRun("delivery", "failed", "--body"))
	require.Equal(t, "none", r.shows(5, "images"))

	_, err = r.runAgain("stopped", strings.NewReplacer("signed", "edited"))
	require.ErrorContains(t, err, "has been edited")
	_, err = r.runAgain("stopped", strings.NewReplacer(`"account"`, `"acount"`))
	require.ErrorContains(t, err, `no field "acount"`)
	awaitListed(r, "Terminated", 1)
	r.MustRun("replay", "stopped")
	require.Equal(t, "signed", r.shows(9, "core->>'name'"))
}

func TestAnEventThatAPersonTypedIsMarkedAndGivesWayToJOORs(t *testing.T) {
	t.Parallel()
	stack := testenv.NewStack(t, testenv.Options{})
	r := route{stack, t, stack.Serve().WebhookURL}
	typed := activities.Delivery{Account: "default", ID: "1001", ReceivedAt: time.Now(), Body: eventBody("created", 1, 1, `"core"`, `"name":"typed"`)}
	_, err := r.Temporal.ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{ID: typed.ID, TaskQueue: workflows.TaskQueue}, "ApplyDelivery", typed)
	require.NoError(t, err)
	r.awaitValue("true", `SELECT result->>'unchecked' FROM joor.deliveries`)

	r.post("1001", eventBody("created", 2, 1, `"core"`, `"name":"signed"`))
	r.awaitValue("2", `SELECT product_id FROM joor.deliveries WHERE result->'unchecked' IS NULL`)
}
