package replay

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/converter"

	"joorsync/activities"
)

// withoutSuccess is the condition for a run that has ended in any way but success.
const withoutSuccess = `ExecutionStatus IN ('Failed', 'Terminated', 'Canceled', 'TimedOut')`

// runs lists the runs of ApplyDelivery that meet a condition.
func (r *Replayer) runs(ctx context.Context, condition string) iter.Seq2[*common.WorkflowExecution, error] {
	return func(yield func(*common.WorkflowExecution, error) bool) {
		for page, err := range r.pages(ctx, condition) {
			if err != nil {
				yield(nil, err)
			}
			for _, run := range page {
				if !yield(run.GetExecution(), nil) {
					return
				}
			}
		}
	}
}

// pages is runs, a page at a time. An error ends it.
func (r *Replayer) pages(ctx context.Context, condition string) iter.Seq2[[]*workflow.WorkflowExecutionInfo, error] {
	return func(yield func([]*workflow.WorkflowExecutionInfo, error) bool) {
		request := &workflowservice.ListWorkflowExecutionsRequest{Query: `WorkflowType = 'ApplyDelivery' AND (` + condition + `)`}
		for {
			page, err := r.Client.ListWorkflow(ctx, request)
			if err != nil {
				yield(nil, fmt.Errorf("list workflows: %w", err))
				return
			}
			request.NextPageToken = page.GetNextPageToken()
			if !yield(page.GetExecutions(), nil) || len(request.NextPageToken) == 0 {
				return
			}
		}
	}
}

// input reads the delivery that a run was started with. An empty runID means
// the last run. It is the zero one if the run is gone, as a listed one may be,
// or if its input is no delivery at all.
func (r *Replayer) input(ctx context.Context, workflowID, runID string) (activities.Delivery, error) {
	var in activities.Delivery
	events := r.Client.GetWorkflowHistory(ctx, workflowID, runID, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
	if !events.HasNext() {
		return in, nil
	}
	first, err := events.Next()
	if isGone(err) {
		return in, nil
	} else if err != nil {
		return in, fmt.Errorf("read the history of workflow %q: %w", workflowID, err)
	}
	if converter.GetDefaultDataConverter().FromPayloads(first.GetWorkflowExecutionStartedEventAttributes().GetInput(), &in) != nil {
		in = activities.Delivery{}
	}
	return in, nil
}

func isGone(err error) bool {
	_, gone := errors.AsType[*serviceerror.NotFound](err)
	return gone
}
