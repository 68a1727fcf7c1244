package starter

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/converter"
	"golang.org/x/sync/errgroup"

	"joorsync/workflows"
)

const (
	// Temporal sets this attribute on the runs that a schedule starts.
	scheduleAttribute = "TemporalScheduledById"
	// Temporal runs each schedule as a hidden workflow, whose history has the results of the runs that it started.
	schedulerPrefix = "temporal-sys-scheduler:"
)

// AccountRun is a run of any workflow that works for one account.
type AccountRun struct {
	WorkflowID, RunID string
	FileID            string // the staged export that a reconciliation was given, if any
}

// AccountRuns finds one account's runs. It goes by their attributes and inputs, and never by
// their IDs, since a person can start a workflow in the UI under any ID.
type AccountRuns struct {
	starter *Starter
	account string
	inputs  map[string]runInput // by run ID, so that each history is read once
}

// runInput is the fields that matter here of any workflow's input.
type runInput struct {
	Account string `json:"account"`
	FileID  string `json:"file_id"`
}

// RunsOf makes no call. It does not suit the default account, which an input need not name.
func (s *Starter) RunsOf(account string) *AccountRuns {
	return &AccountRuns{starter: s, account: account, inputs: map[string]runInput{}}
}

// List returns the account's runs, open or closed. Temporal's search lags a little behind starts and deletions.
func (a *AccountRuns) List(ctx context.Context) ([]AccountRun, error) {
	ours := func(condition string) string { return `TaskQueue = '` + workflows.TaskQueue + `' AND ` + condition }
	const unscheduled = scheduleAttribute + ` IS NULL`
	monitor, reconcile := workflows.MonitorID(a.account), workflows.ReconcileID(a.account)

	var found []AccountRun
	take := func(runs []Run) error {
		for _, run := range runs {
			found = append(found, a.runOf(run))
		}
		return nil
	}
	takeByInput := func(runs []Run) error {
		own, err := a.ownAmong(ctx, runs)
		found = append(found, own...)
		return err
	}

	unlabelled := unscheduled + ` AND ` + AccountAttribute + ` IS NULL`
	err := a.starter.eachListed(ctx, ours(isOneOf(AccountAttribute, a.account)), take)
	if invalid, ok := errors.AsType[*serviceerror.InvalidArgument](err); ok && strings.Contains(invalid.Message, AccountAttribute) {
		unlabelled, err = unscheduled, nil // the namespace lacks the attribute
	}
	if err == nil {
		err = a.starter.eachListed(ctx, ours(unlabelled+` AND WorkflowType NOT IN ('DrainInbox', 'CatchUp')`), takeByInput)
	}
	if err == nil {
		err = a.starter.eachListed(ctx, ours(isOneOf(scheduleAttribute, monitor, reconcile)), take)
	}
	if err == nil {
		schedulers := isOneOf("WorkflowId", schedulerPrefix+monitor, schedulerPrefix+reconcile)
		err = a.starter.eachListed(ctx, `TemporalNamespaceDivision = 'TemporalScheduler' AND `+schedulers, take)
	}
	return found, err
}

func isOneOf(attribute string, values ...string) string {
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = `"` + escapeQuery.Replace(value) + `"`
	}
	return attribute + ` IN (` + strings.Join(quoted, ", ") + `)`
}

func (a *AccountRuns) runOf(run Run) AccountRun {
	execution := run.GetExecution()
	return AccountRun{execution.GetWorkflowId(), execution.GetRunId(), a.inputs[execution.GetRunId()].FileID}
}

// ownAmong returns the runs whose inputs name the account.
func (a *AccountRuns) ownAmong(ctx context.Context, runs []Run) (own []AccountRun, _ error) {
	inputs := make([]runInput, len(runs))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(callsAtATime)
	for i, run := range runs {
		var known bool
		if inputs[i], known = a.inputs[run.GetExecution().GetRunId()]; known {
			continue
		}
		group.Go(func() error {
			started, err := a.starter.startOf(ctx, run.GetExecution().GetWorkflowId(), run.GetExecution().GetRunId())
			_ = converter.GetDefaultDataConverter().FromPayloads(started.GetInput(), &inputs[i]) // any other input names no account
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for i, run := range runs {
		if a.inputs[run.GetExecution().GetRunId()] = inputs[i]; inputs[i].Account == a.account {
			own = append(own, a.runOf(run))
		}
	}
	return own, nil
}

// DeleteRuns asks Temporal to terminate runs if they are open, and to delete their histories.
// Temporal does that in the background. DeleteRuns returns the runs that it still had.
func (s *Starter) DeleteRuns(ctx context.Context, runs []AccountRun) (pending []AccountRun, _ error) {
	gone := make([]bool, len(runs))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(callsAtATime)
	for i, run := range runs {
		group.Go(func() error {
			_, err := s.Client.WorkflowService().DeleteWorkflowExecution(ctx, &workflowservice.DeleteWorkflowExecutionRequest{
				Namespace: s.namespace, WorkflowExecution: &common.WorkflowExecution{WorkflowId: run.WorkflowID, RunId: run.RunID},
			})
			if gone[i] = IsGone(err); err != nil && !gone[i] {
				return fmt.Errorf("delete workflow %q: %w", run.WorkflowID, err)
			}
			return nil
		})
	}
	err := group.Wait()
	for i, run := range runs {
		if !gone[i] {
			pending = append(pending, run)
		}
	}
	return pending, err
}

// DeleteSchedules deletes an account's schedules, if it has any.
func (s *Starter) DeleteSchedules(ctx context.Context, account string) error {
	for _, id := range []string{workflows.MonitorID(account), workflows.ReconcileID(account)} {
		if err := s.Client.ScheduleClient().GetHandle(ctx, id).Delete(ctx); err != nil && !IsGone(err) {
			return fmt.Errorf("delete schedule %s: %w", id, err)
		}
	}
	return nil
}
