package e2e

import (
	"crypto/rand"
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/converter"

	"joorsync/internal/destination"
	"joorsync/internal/pimsim"
	"joorsync/internal/testenv"
	"joorsync/workflows"
)

// publishRig edits products through webhooks, and watches the Publish workflows.
type publishRig struct {
	route
	serve   *testenv.Process
	version int
}

func newPublishRig(t *testing.T) *publishRig {
	stack := testenv.NewStack(t, testenv.Options{Env: withMasterKey()})
	serve := stack.Serve()
	return &publishRig{route: route{stack, t, serve.WebhookURL}, serve: serve}
}

func (r *publishRig) create(product int, name string) { r.edit("created", product, name) }
func (r *publishRig) rename(product int, name string) { r.edit("updated", product, name) }
func (r *publishRig) delete(product int)              { r.deliver(rand.Text(), deleteBody(product)) }

func (r *publishRig) edit(event string, product int, name string) {
	r.t.Helper()
	r.version++
	r.deliver(rand.Text(), eventBody(event, product, r.version, `"core"`, `"name":"`+name+`"`))
}

// awaitPublish waits until a destination's latest workflow has a status, and returns the ID of that run.
func awaitPublish(t *testing.T, stack *testenv.Stack, name string, status enums.WorkflowExecutionStatus) (runID string) {
	t.Helper()
	testenv.Eventually(t, func() error {
		run, err := stack.Temporal.DescribeWorkflowExecution(t.Context(), workflows.PublishID(name), "")
		info := run.GetWorkflowExecutionInfo()
		if runID = info.GetExecution().GetRunId(); err == nil && info.GetStatus() != status {
			return fmt.Errorf("the workflow of %s is %s", name, info.GetStatus())
		}
		return err
	})
	return runID
}

// awaitIdle waits until a receiver has all that the mirror has and its workflow has ended, and returns the ID of that run.
func (r *publishRig) awaitIdle(name string, receiver *pimsim.Receiver) string {
	r.t.Helper()
	awaitInStep(r.t, r.Stack, receiver)
	return awaitPublish(r.t, r.Stack, name, enums.WORKFLOW_EXECUTION_STATUS_COMPLETED)
}

// publishHistory returns the events so far of a destination's latest workflow, and the reports among them.
func publishHistory(t *testing.T, stack *testenv.Stack, name string) (all []*history.HistoryEvent, reports []destination.Report) {
	events := stack.Temporal.GetWorkflowHistory(t.Context(), workflows.PublishID(name), "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
	for events.HasNext() {
		event, err := events.Next()
		require.NoError(t, err)
		if all = append(all, event); event.GetActivityTaskCompletedEventAttributes() != nil {
			var report destination.Report
			require.NoError(t, converter.GetDefaultDataConverter().FromPayloads(event.GetActivityTaskCompletedEventAttributes().GetResult(), &report))
			reports = append(reports, report)
		}
	}
	return all, reports
}

// awaitPublishTimer waits until a destination's workflow has begun a timer, and returns its summary.
func awaitPublishTimer(t *testing.T, stack *testenv.Stack, name string) (summary string) {
	t.Helper()
	awaitPublish(t, stack, name, enums.WORKFLOW_EXECUTION_STATUS_RUNNING)
	testenv.Eventually(t, func() error {
		events, _ := publishHistory(t, stack, name)
		for _, event := range events {
			if event.GetEventType() == enums.EVENT_TYPE_TIMER_STARTED {
				return converter.GetDefaultDataConverter().FromPayload(event.GetUserMetadata().GetSummary(), &summary)
			}
		}
		return errors.New("the workflow has begun no timer")
	})
	return summary
}

func reactAlways(receiver *pimsim.Receiver, reaction pimsim.Reaction) {
	receiver.React(func(pimsim.Event) pimsim.Reaction { return reaction })
}

func summariesOf(events []pimsim.Event) (summaries []string) {
	for _, e := range events {
		summaries = append(summaries, e.Data.Summary)
	}
	return summaries
}

// awaitEvents waits until one of a receiver's lists has at least so many events, and returns it.
func awaitEvents(t *testing.T, list func() []pimsim.Event, count int) (events []pimsim.Event) {
	t.Helper()
	testenv.Eventually(t, func() error {
		if events = list(); len(events) < count {
			return fmt.Errorf("the receiver has only %q", summariesOf(events))
		}
		return nil
	})
	return events
}
