package starter

import (
	"cmp"
	"context"
	"fmt"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"

	"joorsync/internal/reconcile"
	"joorsync/workflows"
)

// StartReconcile starts a reconciliation for a person. It waits for any other of the account.
func (s *Starter) StartReconcile(ctx context.Context, in workflows.ReconcileInput) (client.WorkflowRun, error) {
	return s.Client.ExecuteWorkflow(ctx, manualStart("reconcile", in.Account, in.Summary()), workflows.Reconcile, in)
}

// CancelReconcile cancels an account's open run. If open is nil, it cancels the runs
// from StartReconcile that have not begun. It returns the cancelled workflow IDs.
func (s *Starter) CancelReconcile(ctx context.Context, account string, open *reconcile.Run) (ids []string, err error) {
	if open != nil {
		ids = []string{open.WorkflowID}
	} else if ids, err = s.waitingReconciles(ctx, account); err != nil {
		return nil, fmt.Errorf("look for runs that wait: %w", err)
	}
	for i, id := range ids {
		if err := s.Client.CancelWorkflow(ctx, id, ""); err != nil && !IsGone(err) {
			return ids[:i], fmt.Errorf("cancel %s: %w", id, err)
		}
	}
	return ids, nil
}

func (s *Starter) waitingReconciles(ctx context.Context, account string) (ids []string, _ error) {
	query := fmt.Sprintf(`WorkflowId STARTS_WITH "%s/" AND %s`, escapeQuery.Replace(workflows.ReconcileID(account)), Open)
	found, err := s.Client.ListWorkflow(ctx, &workflowservice.ListWorkflowExecutionsRequest{Query: query})
	if err != nil {
		return nil, err
	}
	for _, run := range found.GetExecutions() { // Temporal's search lags, and may list a run that has just ended
		id := run.GetExecution().GetWorkflowId()
		if open, err := s.IsOpen(ctx, id, run.GetExecution().GetRunId()); err != nil {
			return nil, err
		} else if open {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

// IsOpen reports whether a run is still going, perhaps after it has continued as
// new. A later workflow that has taken the same ID does not count.
func (s *Starter) IsOpen(ctx context.Context, workflowID, runID string) (bool, error) {
	asked, askedErr := s.describe(ctx, workflowID, runID)
	described, lastErr := s.describe(ctx, workflowID, "")
	last := described.GetWorkflowExecutionInfo()
	open := last.GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_RUNNING || last.GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_CONTINUED_AS_NEW
	return open && last.GetFirstRunId() == asked.GetWorkflowExecutionInfo().GetFirstRunId(), cmp.Or(askedErr, lastErr)
}
