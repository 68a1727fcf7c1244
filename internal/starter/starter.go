// Package starter wraps the Temporal client. It starts workflows,
// owns their IDs, start options and schedules, and finds them again.
package starter

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"

	"joorsync/activities"
	"joorsync/workflows"
)

// Starter works in one namespace. It is safe for concurrent use.
type Starter struct {
	Client     client.Client
	namespace  string
	log        *slog.Logger
	attributes attributes
}

// New returns a Starter for the client's namespace. It makes no call.
func New(c client.Client, namespace string, log *slog.Logger) *Starter {
	return &Starter{Client: c, namespace: namespace, log: log}
}

// Ping checks that Temporal answers and has the namespace. The first success
// also registers the search attributes, where Temporal allows that.
func (s *Starter) Ping(ctx context.Context) error {
	_, err := s.Retention(ctx)
	if err == nil {
		s.registerAttributes(ctx)
	}
	return err
}

// Retention tells how long the namespace keeps a closed workflow.
func (s *Starter) Retention(ctx context.Context) (time.Duration, error) {
	namespace, err := s.Client.WorkflowService().DescribeNamespace(ctx, &workflowservice.DescribeNamespaceRequest{Namespace: s.namespace})
	return namespace.GetConfig().GetWorkflowExecutionRetentionTtl().AsDuration(), err
}

// startOrJoin starts a workflow that takes no input, or returns its open run.
func (s *Starter) startOrJoin(ctx context.Context, kind, summary string, workflow any) (client.WorkflowRun, error) {
	return s.Client.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID:                       workflows.SystemID(kind),
		TaskQueue:                workflows.TaskQueue,
		StaticSummary:            summary,
		WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
	}, workflow, activities.NoInput{})
}

// manualStart returns the options, with a unique ID, for a workflow that a person starts.
func manualStart(kind, account, summary string) client.StartWorkflowOptions {
	return client.StartWorkflowOptions{
		ID:            workflows.SystemID(kind, account, strings.ToLower(rand.Text()[:10])),
		TaskQueue:     workflows.TaskQueue,
		StaticSummary: workflows.Markdown(summary),
	}
}

// describe returns a run, or a workflow's last run if runID is empty. If Temporal
// has none it returns nil, whose getters give zero values.
func (s *Starter) describe(ctx context.Context, workflowID, runID string) (*workflowservice.DescribeWorkflowExecutionResponse, error) {
	described, err := s.Client.DescribeWorkflowExecution(ctx, workflowID, runID)
	if err != nil && !IsGone(err) {
		return nil, fmt.Errorf("ask Temporal for workflow %q: %w", workflowID, err)
	}
	return described, nil
}

// HasSucceeded reports whether a workflow's last run completed.
func (s *Starter) HasSucceeded(ctx context.Context, workflowID string) (bool, error) {
	last, err := s.describe(ctx, workflowID, "")
	return last.GetWorkflowExecutionInfo().GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_COMPLETED, err
}

// IsGone reports whether Temporal answered that it has no such workflow or schedule.
func IsGone(err error) bool {
	_, gone := errors.AsType[*serviceerror.NotFound](err)
	return gone
}
