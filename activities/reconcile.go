package activities

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"joorsync/internal/catalog"
	"joorsync/internal/config"
	"joorsync/internal/joor"
	"joorsync/internal/reconcile"
	"joorsync/internal/store"
	"joorsync/internal/store/exports"
	"joorsync/internal/store/mirror"
	"joorsync/internal/store/runs"
)

// Exports holds the steps of a reconciliation. Each gets its position from the workflow
// and returns the next one, so the workflow's history is the run's checkpoint.
// PostgreSQL holds only the rows.
type Exports struct {
	Mirror   *mirror.Store
	JOOR     *JOOR
	Temporal Temporal
	Lag      time.Duration // JOORSYNC_EXPORT_LAG
	Log      *slog.Logger
}

// RunRequest says what a run is for.
type RunRequest struct {
	Account    string   `json:"account"`
	ProductIDs []string `json:"product_ids,omitempty"`
	DryRun     bool     `json:"dry_run,omitempty"`
	FileID     string   `json:"file_id,omitempty"`
}

// Begun is a run that is open.
type Begun struct {
	RunID   int64               `json:"run"`
	BeganAt time.Time           `json:"began_at"`
	Earlier reconcile.Findings  `json:"last_full_run_found"`
	File    *exports.StagedFile `json:"file,omitempty"`
}

// BeginRun opens a run, and fails retryably while the account has another
// whose workflow is alive. Safe to call twice.
func (a *Exports) BeginRun(ctx context.Context, in RunRequest) (begun Begun, err error) {
	execution := activity.GetInfo(ctx).WorkflowExecution
	account, err := a.JOOR.knownAccount(ctx, in.Account)
	if err == nil && in.FileID == "" {
		err = account.Require(config.Export)
	} else if err == nil {
		begun.File = &exports.StagedFile{}
		if *begun.File, err = a.Mirror.Exports.StagedFile(ctx, in.FileID); errors.Is(err, store.ErrNotFound) {
			err = Final(err)
		}
	}
	for err == nil && begun.RunID == 0 {
		var open *reconcile.Run
		open, err = a.Mirror.Runs.Begin(ctx, reconcile.Run{
			Account: in.Account, WorkflowID: execution.ID, ExecutionID: execution.RunID,
			ProductIDs: slices.Compact(slices.Sorted(slices.Values(in.ProductIDs))), FileID: in.FileID, DryRun: in.DryRun,
			BeganAt: catalog.Arrival(time.Now()),
		})
		switch {
		case err != nil:
		case open == nil:
			err = errors.New("another reconciliation has just ended")
		case open.ExecutionID == execution.RunID:
			begun.RunID, begun.BeganAt = open.ID, open.BeganAt
			begun.Earlier, err = a.Mirror.Runs.LastFindings(ctx, in.Account)
		default:
			err = a.endIfStopped(ctx, open)
		}
	}
	return begun, Classify(err)
}

// endIfStopped ends a run whose workflow could not do so, such as a terminated one.
// While the workflow is open, it fails retryably.
func (a *Exports) endIfStopped(ctx context.Context, run *reconcile.Run) error {
	if open, err := a.Temporal.IsOpen(ctx, run.WorkflowID, run.ExecutionID); err != nil {
		return err
	} else if open {
		return temporal.NewApplicationErrorWithOptions("waiting for "+run.WorkflowID+" to end", "Waiting",
			temporal.ApplicationErrorOptions{Category: temporal.ApplicationErrorCategoryBenign})
	}
	return a.Mirror.Runs.End(ctx, run.ID, reconcile.RunEnd{Failure: "its workflow was stopped"})
}

// Ended is how a run ended.
type Ended struct {
	RunID  int64            `json:"run"`
	Result reconcile.Result `json:"result"`
}

// EndRun records a run's result so that the next can begin. Safe to call twice.
func (a *Exports) EndRun(ctx context.Context, in Ended) error {
	defer keepAlive(ctx)()
	r := in.Result
	err := a.Mirror.Runs.End(ctx, in.RunID, reconcile.RunEnd{Ending: r.Ending, Failure: r.Error, Tally: r.Tally, Pages: r.Pages, Read: r.Read})
	if err == nil {
		a.Log.Info("reconciliation ended", "account", r.Account, "workflow", activity.GetInfo(ctx).WorkflowExecution.ID, "dry_run", r.DryRun,
			"ending", r.Ending, "read", r.Read, "repaired", r.Repaired, "created", r.Created,
			"discrepancies", r.Discrepancies, "bad", r.Bad, "untrusted", r.Untrusted, "failure", r.Error)
	}
	return Classify(err)
}

// step does one piece of an open run's work. It records the progress for whoever
// waits for the run, and the cause if the work fails.
func step[T any](ctx context.Context, a *Exports, runID int64, progress reconcile.Progress, work func(*reconcile.Run) (T, error)) (result T, _ error) {
	defer keepAlive(ctx)()
	run, err := a.Mirror.Runs.NoteProgress(ctx, runID, progress)
	if err == nil {
		result, err = work(run)
	}
	switch {
	case errors.Is(err, runs.ErrEnded):
		err = Final(err)
	case err != nil:
		err = limitRetries(err, activity.GetInfo(ctx).Attempt)
		progress.Waiting = err.Error()
		_, _ = a.Mirror.Runs.NoteProgress(ctx, runID, progress) // the step's own error is the one to return
	}
	return result, Classify(err)
}

// MaxExportBackOff is the longest wait between two tries of a step, unless JOOR asks for more.
const MaxExportBackOff = 30 * time.Second

// limitRetries keeps the retries of a failed call to JOOR from costing too much.
func limitRetries(err error, attempt int32) error {
	const brokenBodies = 8 // about a minute and a half
	failure, fromJOOR := errors.AsType[*joor.Error](err)
	switch {
	case !fromJOOR:
	case failure.Kind == joor.CutShort && attempt >= brokenBodies: // not an outage, and each try downloads the whole reply
		return Final(err)
	case failure.RetryAfter > 0: // a reply may ask for a retry every second, which would spend all the credits
		failure.RetryAfter = max(failure.RetryAfter, min(time.Second<<min(attempt-1, 8), MaxExportBackOff))
	}
	return err
}
