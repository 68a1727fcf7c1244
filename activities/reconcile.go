package activities

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"joorsync/internal/catalog"
	"joorsync/internal/config"
	"joorsync/internal/joor"
	"joorsync/internal/reconcile"
	"joorsync/internal/store"
)

// Exports holds the steps of a reconciliation. Each takes its place from the
// workflow and returns the next, so the history is the run's checkpoint.
// PostgreSQL holds only the rows.
type Exports struct {
	Store *store.Store
	JOOR  *JOOR
	Lag   time.Duration // JOORSYNC_EXPORT_LAG
	Log   *slog.Logger
}

// RunRequest says what a run is for.
type RunRequest struct {
	Account    string   `json:"account"`
	ProductIDs []string `json:"product_ids,omitempty"`
	DryRun     bool     `json:"dry_run,omitempty"`
	FileID     string   `json:"file_id,omitempty"`
}

// Begun is a run that has its turn.
type Begun struct {
	RunID   int64             `json:"run"`
	BeganAt time.Time         `json:"began_at"`
	Earlier store.Findings    `json:"last_full_run_found"`
	File    *store.StagedFile `json:"file,omitempty"`
}

// BeginRun opens a run, and fails retryably while the account has another
// whose workflow is alive. A second call finds the same run.
func (a *Exports) BeginRun(ctx context.Context, in RunRequest) (begun Begun, err error) {
	execution := activity.GetInfo(ctx).WorkflowExecution
	account, err := a.JOOR.knownAccount(ctx, in.Account)
	if err == nil && in.FileID == "" {
		err = account.Require(config.Export)
	} else if err == nil {
		begun.File = &store.StagedFile{}
		if *begun.File, err = a.Store.StagedFile(ctx, in.FileID); errors.Is(err, store.ErrNotFound) {
			err = Final(err)
		}
	}
	for err == nil && begun.RunID == 0 {
		var open *store.Run
		open, err = a.Store.BeginRun(ctx, store.Run{
			Account: in.Account, WorkflowID: execution.ID, ExecutionID: execution.RunID,
			ProductIDs: slices.Compact(slices.Sorted(slices.Values(in.ProductIDs))), FileID: in.FileID, DryRun: in.DryRun,
			BeganAt: catalog.Arrival(time.Now()),
		})
		switch {
		case err != nil:
		case open == nil:
			err = errors.New("another reconciliation has just ended")
		case open.ExecutionID == execution.RunID:
			begun.RunID, begun.BeganAt = open.ID, open.BeganAt.UTC()
			begun.Earlier, err = a.Store.LastFindings(ctx, in.Account)
		default:
			err = a.endIfDead(ctx, open)
		}
	}
	return begun, Classify(err)
}

// endIfDead frees the turn of a run whose workflow could not, such as a terminated one.
func (a *Exports) endIfDead(ctx context.Context, run *store.Run) error {
	// The workflow may have continued as new, or its ID may have passed to another.
	began, beganErr := activity.GetClient(ctx).DescribeWorkflowExecution(ctx, run.WorkflowID, run.ExecutionID)
	described, latestErr := activity.GetClient(ctx).DescribeWorkflowExecution(ctx, run.WorkflowID, "")
	for _, err := range []error{beganErr, latestErr} {
		if _, gone := errors.AsType[*serviceerror.NotFound](err); err != nil && !gone {
			return err
		}
	}
	latest := described.GetWorkflowExecutionInfo()
	alive := latest.GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_RUNNING || latest.GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_CONTINUED_AS_NEW
	if alive && latest.GetFirstRunId() == began.GetWorkflowExecutionInfo().GetFirstRunId() {
		return temporal.NewApplicationErrorWithOptions("waiting for "+run.WorkflowID+" to end", "Waiting",
			temporal.ApplicationErrorOptions{Category: temporal.ApplicationErrorCategoryBenign})
	}
	return a.Store.EndRun(ctx, run.ID, store.RunEnd{Failure: "its workflow was stopped"})
}

// Ended is how a run fared.
type Ended struct {
	RunID  int64            `json:"run"`
	Result reconcile.Result `json:"result"`
}

// EndRun records a run's result and gives up its turn. Safe to call twice.
func (a *Exports) EndRun(ctx context.Context, in Ended) error {
	defer keepAlive(ctx)()
	r := in.Result
	err := a.Store.EndRun(ctx, in.RunID, store.RunEnd{Ending: r.Ending, Failure: r.Error, Tally: r.Tally, Pages: r.Pages, Read: r.Read})
	if err == nil {
		a.Log.Info("reconciliation ended", "account", r.Account, "workflow", activity.GetInfo(ctx).WorkflowExecution.ID, "dry_run", r.DryRun,
			"ending", r.Ending, "read", r.Read, "repaired", r.Repaired, "created", r.Created,
			"discrepancies", r.Discrepancies, "bad", r.Bad, "untrusted", r.Untrusted, "failure", r.Error)
	}
	return Classify(err)
}

// step does one piece of an open run's work. It tells the command that waits
// what the run is doing, and why it waits if the work fails for now.
func (a *Exports) step(ctx context.Context, runID int64, progress store.Progress, work func(*store.Run) error) error {
	defer keepAlive(ctx)()
	var run *store.Run
	err := a.Store.NoteProgress(ctx, runID, progress)
	if err == nil {
		run, err = a.Store.Run(ctx, runID)
	}
	if err == nil {
		err = work(run)
	}
	switch {
	case errors.Is(err, store.ErrRunEnded):
		err = Final(err)
	case err != nil:
		err = paced(err, activity.GetInfo(ctx).Attempt)
		progress.Waiting = err.Error()
		_ = a.Store.NoteProgress(ctx, runID, progress) // the failure itself reaches Temporal
	}
	return Classify(err)
}

// MaxExportBackOff is the longest wait between two tries of a step, unless JOOR asks for more.
const MaxExportBackOff = 30 * time.Second

// paced adjusts the retries of a call to JOOR that has failed so many times.
func paced(err error, attempt int32) error {
	const brokenBodies = 8 // about a minute and a half
	failure, fromJOOR := errors.AsType[*joor.Error](err)
	switch {
	case !fromJOOR:
	case failure.Kind == joor.CutShort && attempt >= brokenBodies: // that is no outage, and each try is a whole download
		return Final(err)
	case failure.RetryAfter > 0: // to come back every second, as a reply may ask, would spend all the credits
		failure.RetryAfter = max(failure.RetryAfter, min(time.Second<<min(attempt-1, 8), MaxExportBackOff))
	}
	return err
}
