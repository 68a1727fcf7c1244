package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"

	"joorsync/internal/joorsim"
)

// story is what the Temporal UI shows of a workflow through all its runs: each
// activity's summary, input and result. It also returns each run's count of events.
func (r *reconcileRig) story(workflowID, firstRunID string) (story string, events []int) {
	r.t.Helper()
	var text strings.Builder
	for runID := firstRunID; runID != ""; {
		history := r.Temporal.GetWorkflowHistory(r.t.Context(), workflowID, runID, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
		for events = append(events, 0); history.HasNext(); events[len(events)-1]++ {
			event, err := history.Next()
			require.NoError(r.t, err)
			text.Write(event.GetUserMetadata().GetSummary().GetData())
			for _, payload := range append(event.GetActivityTaskScheduledEventAttributes().GetInput().GetPayloads(),
				event.GetActivityTaskCompletedEventAttributes().GetResult().GetPayloads()...) {
				text.Write(payload.GetData())
			}
			runID = event.GetWorkflowExecutionContinuedAsNewEventAttributes().GetNewExecutionRunId()
		}
	}
	return text.String(), events
}

func TestTheHistoryTellsARunAndStaysShort(t *testing.T) {
	t.Parallel()
	r := newRigOf(t, joorsim.Options{Products: 105, PageSize: 1, Export: joorsim.ExportStyle{Paging: joorsim.ByNextURL}})
	before, _ := r.sim.Product("100007")
	r.sim.Edit("100007", joorsim.SKUs)
	after, _ := r.sim.Product("100007")

	run, release := r.startStalled("long", 103)
	firstRunID := run.GetRunID()
	waiting := r.start("waits", `{"product_ids": ["100001"]}`)
	r.awaitRetry(waiting.GetID(), "waiting for long") // which has continued as new, and keeps its turn
	release()
	require.Equal(t, 105, r.finish(run).Pages)

	story, events := r.story("long", firstRunID)
	require.Len(t, events, 2)
	require.Less(t, events[0], 700)
	require.Regexp(t, `Read page 1".*Read page 105".*"ending":"complete".*it has all 105 products that GET /products lists`+
		`.*The plan.*104 unchanged, 1 repaired.*"ours":"[^}]*`+before.Prices[0].Wholesale+`.*"theirs":"[^}]*`+after.Prices[0].Wholesale+
		`.*Write to the mirror.*"repaired_ids":\["100007"\]`, story)
	require.NotContains(t, story, r.sim.URL, "a link may be signed")
	r.finish(waiting)
}
