package e2e

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"

	"joorsync/internal/catalog"
	"joorsync/internal/destination"
	"joorsync/internal/pimsim"
	"joorsync/internal/testenv"
	"joorsync/workflows"
)

func TestPublishShowsWhatWasSentAndRunsOnlyWhileThereIsWork(t *testing.T) {
	t.Parallel()
	r := newPublishRig(t)
	pim, ofAll := addReceiver(t, r.Stack, "pim", ""), addReceiver(t, r.Stack, "of-all", "accounts: all")
	const stall = 20 * time.Millisecond
	reactAlways(pim, pimsim.Reaction{Stall: stall, Status: http.StatusAccepted, Body: "thank you"})
	began := time.Now()
	r.create(42, "Shirt")
	first := r.awaitIdle("pim", pim)

	_, reports := publishHistory(t, r.Stack, "pim")
	require.Len(t, reports[0].Rounds, 1)
	round := reports[0].Rounds[0]
	require.Equal(t, []destination.Answer{
		{Result: "taken", Type: destination.Created, Account: "default", Answer: "202 Accepted\nthank you", Products: []string{"42"}},
	}, round.Answers)
	require.WithinRange(t, round.At, began, time.Now())
	require.GreaterOrEqual(t, round.Millis, stall.Milliseconds())
	var total workflows.Published
	require.NoError(t, r.Temporal.GetWorkflow(t.Context(), workflows.PublishID("pim"), first).Get(t.Context(), &total))
	require.Equal(t, destination.Counts{Taken: 1}, total.Counts)

	// The other destination's workflow begins and ends, and this one's does neither.
	_, err := testenv.MirrorAt(t, r.DatabaseURL).Deliveries.Apply(t.Context(), []catalog.Delivery{
		{Account: "second", ID: "theirs", ReceivedAt: time.Now(), Body: []byte(eventBody("created", 7, 1, `"core"`, `"name":"Hat"`))},
	})
	require.NoError(t, err)
	r.awaitIdle("of-all", ofAll)
	r.awaitValue("true", `SELECT through = (SELECT max(seq) FROM joor.history) FROM joor.destinations WHERE name = 'pim'`)
	require.Equal(t, first, awaitPublish(t, r.Stack, "pim", enums.WORKFLOW_EXECUTION_STATUS_COMPLETED))

	r.rename(42, "Blouse")
	require.Equal(t, []string{"Shirt: created", "Blouse: name Shirt → Blouse"}, summariesOf(awaitEvents(t, pim.Taken, 2)))
	require.NotEqual(t, first, awaitPublish(t, r.Stack, "pim", enums.WORKFLOW_EXECUTION_STATUS_COMPLETED))
}

func TestPublishWaitsInTheOpenDuringAnOutageAndTerminatingItLosesNothing(t *testing.T) {
	t.Parallel()
	r := newPublishRig(t)
	pim := addReceiver(t, r.Stack, "pim", "every_change: true")
	reactAlways(pim, pimsim.Reaction{Status: http.StatusServiceUnavailable, RetryAfter: "3", Body: "back soon"})
	r.create(42, "Shirt")
	require.Contains(t, awaitPublishTimer(t, r.Stack, "pim"), "503 Service Unavailable")
	_, reports := publishHistory(t, r.Stack, "pim")
	require.Equal(t, []destination.Answer{{
		Result: "failed", Type: destination.Created, Account: "default", Products: []string{"42"},
		Reason: "503 Service Unavailable", Answer: "503 Service Unavailable\nback soon",
	}}, reports[0].Rounds[0].Answers)
	r.rename(42, "Blouse")

	terminated := awaitPublish(t, r.Stack, "pim", enums.WORKFLOW_EXECUTION_STATUS_RUNNING)
	require.NoError(t, r.Temporal.TerminateWorkflow(t.Context(), workflows.PublishID("pim"), terminated, "by mistake"))
	pim.React(nil)
	require.NotEqual(t, terminated, r.awaitIdle("pim", pim))
	require.Equal(t, []string{"Shirt: created", "Blouse: name Shirt → Blouse"}, summariesOf(pim.Taken()))
	require.Equal(t, pim.Requests()[0].ID, pim.Taken()[0].ID, "a retry keeps its ID")
}

// The hanging receiver's timeout is longer than the test's patience, so whatever waited for it would fail.
func TestADeadOrHangingDestinationDelaysNothingElse(t *testing.T) {
	t.Parallel()
	r := newPublishRig(t)
	addDestinationAt(t, r.Stack, "dead", "http://"+testenv.FreeAddress(t), "")
	hanging, well := addReceiver(t, r.Stack, "hanging", "timeout: 10m"), addReceiver(t, r.Stack, "well", "")
	reactAlways(hanging, pimsim.Reaction{Stall: time.Hour})
	r.create(1, "Shirt")
	awaitEvents(t, hanging.Requests, 1)
	r.awaitValue("true", `SELECT reason LIKE '%refused%' FROM joor.destinations WHERE name = 'dead'`)

	for product := 2; product <= 10; product++ {
		r.create(product, "Scarf")
	}
	awaitInStep(t, r.Stack, well)
	require.Len(t, well.Products(), 10)
	require.Empty(t, hanging.Taken())
}
