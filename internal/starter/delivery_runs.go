package starter

import (
	"context"
	"fmt"
	"slices"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/converter"
	"golang.org/x/sync/errgroup"

	"joorsync/activities"
)

// Run is a run of a workflow, as Temporal lists it.
type Run = *workflow.WorkflowExecutionInfo

const deliveryType = "ApplyDelivery"

// Conditions on runs, in Temporal's query language.
const (
	Open         = `ExecutionStatus = 'Running'`
	Unsuccessful = `ExecutionStatus IN ('Failed', 'Terminated', 'Canceled', 'TimedOut')`
)

// ClosedSince is the condition for runs that ended at or after a time.
func ClosedSince(t time.Time) string {
	return `CloseTime >= '` + t.UTC().Format(time.RFC3339Nano) + `'`
}

// OpenBefore is the condition for runs that began before a time, and are still open.
func OpenBefore(t time.Time) string {
	return Open + ` AND StartTime < '` + t.UTC().Format(time.RFC3339) + `'`
}

func deliveryQuery(condition string) string {
	return `WorkflowType = '` + deliveryType + `' AND (` + condition + `)`
}

// CountRuns counts the runs that meet a condition.
func (s *Starter) CountRuns(ctx context.Context, condition string) (int64, error) {
	reply, err := s.Client.CountWorkflow(ctx, &workflowservice.CountWorkflowExecutionsRequest{Query: deliveryQuery(condition)})
	if err != nil {
		return 0, fmt.Errorf("count workflows: %w", err)
	}
	return reply.GetCount(), nil
}

// runsAtATime limits a batch of runs, so that their bodies fit in memory.
const runsAtATime = 200

// callsAtATime limits the calls about a batch, which leaves Temporal free for the ingress.
const callsAtATime = 8

// EachRun calls do with batches of the runs that meet a condition, until it fails.
func (s *Starter) EachRun(ctx context.Context, condition string, do func([]Run) error) error {
	return s.eachListed(ctx, deliveryQuery(condition), do)
}

// eachListed is EachRun for a whole query, which may find any type of workflow.
func (s *Starter) eachListed(ctx context.Context, query string, do func([]Run) error) error {
	request := &workflowservice.ListWorkflowExecutionsRequest{Query: query}
	for more := true; more; more = len(request.NextPageToken) > 0 {
		page, err := s.Client.ListWorkflow(ctx, request)
		if err != nil {
			return fmt.Errorf("list workflows: %w", err)
		}
		for runs := range slices.Chunk(page.GetExecutions(), runsAtATime) {
			if err := do(runs); err != nil {
				return err
			}
		}
		request.NextPageToken = page.GetNextPageToken()
	}
	return nil
}

// InputsOf is InputOf for each run, in the same order.
func (s *Starter) InputsOf(ctx context.Context, runs []Run) ([]activities.Delivery, error) {
	inputs := make([]activities.Delivery, len(runs))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(callsAtATime)
	for i, run := range runs {
		group.Go(func() (err error) {
			inputs[i], err = s.InputOf(ctx, run.GetExecution().GetWorkflowId(), run.GetExecution().GetRunId())
			return err
		})
	}
	return inputs, group.Wait()
}

// InputOf reads the delivery that a run was started with. An empty runID means the
// last run. The result is empty if the run is gone, is not a delivery's, or has an edited input.
func (s *Starter) InputOf(ctx context.Context, workflowID, runID string) (in activities.Delivery, _ error) {
	started, err := s.startOf(ctx, workflowID, runID)
	if started.GetWorkflowType().GetName() != deliveryType ||
		converter.GetDefaultDataConverter().FromPayloads(started.GetInput(), &in) != nil || in.Check() != nil {
		return activities.Delivery{}, err
	}
	return in, nil
}

// startOf reads the first event of a run. If the run is gone it returns nil, whose getters give zero values.
func (s *Starter) startOf(ctx context.Context, workflowID, runID string) (*history.WorkflowExecutionStartedEventAttributes, error) {
	events := s.Client.GetWorkflowHistory(ctx, workflowID, runID, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
	if !events.HasNext() {
		return nil, nil
	}
	first, err := events.Next()
	if err != nil && !IsGone(err) {
		return nil, fmt.Errorf("read the history of workflow %q: %w", workflowID, err)
	}
	return first.GetWorkflowExecutionStartedEventAttributes(), nil
}

// LastRun is where a delivery's workflow stands.
type LastRun struct {
	ID        string    `json:"id"`
	Status    string    `json:"status"`
	StartedAt time.Time `json:"started_at"`
	Attempt   int32     `json:"attempt,omitzero"`    // of the activity that is being retried
	LastError string    `json:"last_error,omitzero"` // of that activity
}

// LastRun describes a delivery's workflow, or returns nil if it has none.
func (s *Starter) LastRun(ctx context.Context, account, deliveryID string) (*LastRun, error) {
	id := DeliveryWorkflowID(account, deliveryID)
	described, err := s.describe(ctx, id, "")
	info := described.GetWorkflowExecutionInfo()
	if info.GetType().GetName() != deliveryType { // a person may have used the ID for another workflow
		return nil, err
	}
	run := &LastRun{ID: id, Status: info.GetStatus().String(), StartedAt: info.GetStartTime().AsTime()}
	for _, activity := range described.GetPendingActivities() {
		run.Attempt, run.LastError = activity.GetAttempt(), activity.GetLastFailure().GetMessage()
	}
	return run, nil
}
