package workflows

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"golang.org/x/sync/errgroup"

	"joorsync/activities"
)

// Run is a run of ApplyDelivery, as Temporal lists it.
type Run = *workflow.WorkflowExecutionInfo

// Conditions on runs, in Temporal's query language.
const (
	Open         = `ExecutionStatus = 'Running'`
	Unsuccessful = `ExecutionStatus IN ('Failed', 'Terminated', 'Canceled', 'TimedOut')`
)

func deliveryQuery(condition string) string {
	return `WorkflowType = 'ApplyDelivery' AND (` + condition + `)`
}

// CountRuns counts the runs that meet a condition.
func CountRuns(ctx context.Context, c client.Client, condition string) (int64, error) {
	reply, err := c.CountWorkflow(ctx, &workflowservice.CountWorkflowExecutionsRequest{Query: deliveryQuery(condition)})
	if err != nil {
		return 0, fmt.Errorf("count workflows: %w", err)
	}
	return reply.GetCount(), nil
}

// runsAtATime are few enough for their bodies to fit in memory.
const runsAtATime = 200

// ListRuns lists the runs that meet a condition, some at a time. An error ends it.
func ListRuns(ctx context.Context, c client.Client, condition string) iter.Seq2[[]Run, error] {
	return func(yield func([]Run, error) bool) {
		request := &workflowservice.ListWorkflowExecutionsRequest{Query: deliveryQuery(condition)}
		for more := true; more; more = len(request.NextPageToken) > 0 {
			page, err := c.ListWorkflow(ctx, request)
			if err != nil {
				yield(nil, fmt.Errorf("list workflows: %w", err))
				return
			}
			for runs := range slices.Chunk(page.GetExecutions(), runsAtATime) {
				if !yield(runs, nil) {
					return
				}
			}
			request.NextPageToken = page.GetNextPageToken()
		}
	}
}

// IsFromDrain reports whether the drain started a run, for a delivery that it had applied.
func IsFromDrain(run Run) bool { return run.GetMemo().GetFields()[drainMemo] != nil }

// InputsOf is InputOf for each of some runs, in their order.
func InputsOf(ctx context.Context, c client.Client, runs []Run) ([]activities.Delivery, error) {
	inputs := make([]activities.Delivery, len(runs))
	lanes, ctx := errgroup.WithContext(ctx)
	lanes.SetLimit(8)
	for i, run := range runs {
		lanes.Go(func() (err error) {
			inputs[i], err = InputOf(ctx, c, run.GetExecution().GetWorkflowId(), run.GetExecution().GetRunId())
			return err
		})
	}
	return inputs, lanes.Wait()
}

// InputOf reads the delivery that a run was started with. An empty runID means
// the last run. It is the zero one if the run is gone, as a listed one may be,
// or if its input is no delivery or has been edited.
func InputOf(ctx context.Context, c client.Client, workflowID, runID string) (in activities.Delivery, _ error) {
	events := c.GetWorkflowHistory(ctx, workflowID, runID, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
	if !events.HasNext() {
		return in, nil
	}
	first, err := events.Next()
	if err != nil && !IsGone(err) {
		return in, fmt.Errorf("read the history of workflow %q: %w", workflowID, err)
	}
	started := first.GetWorkflowExecutionStartedEventAttributes()
	if started.GetWorkflowType().GetName() != "ApplyDelivery" ||
		converter.GetDefaultDataConverter().FromPayloads(started.GetInput(), &in) != nil || in.Check() != nil {
		return activities.Delivery{}, nil
	}
	return in, nil
}

// IsGone reports whether Temporal has answered that it has no such workflow.
func IsGone(err error) bool {
	_, gone := errors.AsType[*serviceerror.NotFound](err)
	return gone
}
