package activities

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"joorsync/internal/catalog"
	"joorsync/internal/config"
	"joorsync/internal/joor"
	"joorsync/internal/store"
)

// Exports reconciles the mirror with JOOR's bulk export. A run's state is in
// PostgreSQL, so its steps take only its number.
type Exports struct {
	Store *store.Store
	JOOR  *JOOR
	Log   *slog.Logger
}

// The endings of an export, beyond those of package joor.
const (
	endWrongCount joor.Ending = "wrong count"
	endUnfinished joor.Ending = "unfinished"
)

// ReconcileResult is what a run did, or in a dry run would have done.
type ReconcileResult struct {
	Account string      `json:"account"`
	DryRun  bool        `json:"dry_run"`
	BeganAt time.Time   `json:"began_at"`
	Ending  joor.Ending `json:"ending"`
	Pages   int         `json:"pages"`
	Read    int         `json:"read"`
	catalog.Tally
	Bad            int      `json:"bad"`
	BadRows        []BadRow `json:"bad_rows,omitempty"` // the first of them
	AbsenceChecked bool     `json:"absence_checked"`
	Notes          []string `json:"notes,omitempty"`
	Error          string   `json:"error,omitempty"`
}

// Headline gives the counts in one line.
func (r ReconcileResult) Headline() string {
	return fmt.Sprintf("%d read, %d unchanged, %d repaired, %d created, %d with discrepancies, %d bad; export %s",
		r.Read, r.Unchanged, r.Repaired, r.Created, r.Discrepancies, r.Bad, r.Ending)
}

// BadRow is a row that cannot be applied.
type BadRow struct {
	Page      int    `json:"page,omitempty"` // none in a file
	Position  int    `json:"position"`       // from 1, within the page or file
	ProductID string `json:"product_id,omitempty"`
	Reason    string `json:"reason"`
}

// TakeTurn opens a run, and fails retryably while the account has another
// whose workflow is alive. A second call finds the same run.
func (a *Exports) TakeTurn(ctx context.Context, in ReconcileInput) (runID int64, err error) {
	info := activity.GetInfo(ctx)
	account, err := a.JOOR.Account(in.Account)
	if err != nil && info.Attempt > 4 { // by now this worker would have loaded a new account
		err = Final(err)
	}
	if err == nil && in.FileID == "" {
		err = account.Require(config.Export)
	}
	for err == nil {
		var open *store.Run
		open, err = a.Store.BeginRun(ctx, store.Run{
			Account: in.Account, WorkflowID: info.WorkflowExecution.ID, ExecutionID: info.WorkflowExecution.RunID,
			ProductIDs: slices.Compact(slices.Sorted(slices.Values(in.ProductIDs))), FileID: in.FileID, DryRun: in.DryRun,
			BeganAt: catalog.Arrival(time.Now()),
		})
		switch {
		case err != nil:
		case open == nil:
			err = errors.New("another reconciliation has just ended")
		case open.ExecutionID == info.WorkflowExecution.RunID:
			return open.ID, nil
		default:
			err = a.endIfDead(ctx, open)
		}
	}
	return 0, Classify(err)
}

// endIfDead frees the turn of a run whose workflow could not, such as a terminated one.
func (a *Exports) endIfDead(ctx context.Context, run *store.Run) error {
	holder, err := activity.GetClient(ctx).DescribeWorkflowExecution(ctx, run.WorkflowID, run.ExecutionID)
	if _, gone := errors.AsType[*serviceerror.NotFound](err); err != nil && !gone {
		return err
	}
	if holder.GetWorkflowExecutionInfo().GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_RUNNING {
		return temporal.NewApplicationErrorWithOptions("waiting for "+run.WorkflowID+" to end", "Waiting",
			temporal.ApplicationErrorOptions{Category: temporal.ApplicationErrorCategoryBenign})
	}
	_, err = a.Store.EndRun(ctx, run.ID, "its workflow was stopped")
	return err
}

// Outcome is how a run's workflow fared.
type Outcome struct {
	RunID   int64    `json:"run"`
	Notes   []string `json:"notes,omitempty"`
	Failure string   `json:"failure,omitempty"`
}

// EndTurn closes a run and reports on it. A second call reports the same.
func (a *Exports) EndTurn(ctx context.Context, outcome Outcome) (ReconcileResult, error) {
	defer keepAlive(ctx)()
	run, err := a.Store.EndRun(ctx, outcome.RunID, strings.ReplaceAll(outcome.Failure, "\x00", ""))
	if errors.Is(err, store.ErrNotFound) {
		err = Final(err)
	}
	if err != nil {
		return ReconcileResult{}, Classify(err)
	}
	at, err := checkpointOf(run)
	slices.SortFunc(at.BadRows, func(a, b BadRow) int { return cmp.Or(a.Page-b.Page, a.Position-b.Position) })
	result := ReconcileResult{
		Account: run.Account, DryRun: run.DryRun, BeganAt: run.BeganAt.UTC(), Ending: cmp.Or(joor.Ending(run.Ending), endUnfinished),
		Pages: run.Pages, Read: run.Read, Tally: run.Tally, Bad: at.Bad, BadRows: at.BadRows,
		Notes: outcome.Notes, Error: run.Failure,
	}
	doubt := whyAbsenceIsUnproved(result.Ending, at)
	if result.AbsenceChecked = doubt == "" && run.Failure == ""; doubt != "" {
		result.Notes = append(result.Notes, "No product is reported missing, because "+doubt+".")
	}
	a.Log.Info("reconciliation ended", "account", run.Account, "workflow", run.WorkflowID, "dry_run", run.DryRun,
		"ending", result.Ending, "read", run.Read, "repaired", run.Tally.Repaired, "created", run.Tally.Created,
		"discrepancies", run.Tally.Discrepancies, "bad", at.Bad, "failure", run.Failure)
	return result, Classify(err)
}

// whyAbsenceIsUnproved is empty if a product without a row is not in the export.
func whyAbsenceIsUnproved(ending joor.Ending, at checkpoint) string {
	switch {
	case ending == joor.EndEmpty:
		return "the export is empty"
	case at.Recalled > maxRecalled:
		return "the export left out many products that JOOR has when asked by ID (check that it takes its page parameter)"
	case ending == joor.EndMaybeCutShort:
		return "the export has no pages and is long enough for JOOR to have cut it short"
	case ending == endWrongCount:
		return "the export does not have the expected number of rows"
	case ending != joor.EndComplete:
		return "the export was not read to its end"
	case at.Nameless > 0:
		return "a bad row has no readable ID, and could be any product"
	}
	return ""
}

// checkpoint is a run's state between two pages.
type checkpoint struct {
	Cursor   joor.ExportCursor `json:"cursor"`
	Asked    int               `json:"asked"` // how many of the run's product IDs are done
	Rows     int               `json:"rows"`  // those that were not asked for too
	Read     int               `json:"read"`
	Newest   time.Time         `json:"newest"`
	Bad      int               `json:"bad"`
	Nameless int               `json:"nameless"` // bad rows without an ID
	BadRows  []BadRow          `json:"bad_rows"`
	Recalled int               `json:"recalled"` // products that came only when asked for by ID

	// Unfiltered says that a product came which was not asked for.
	Unfiltered bool `json:"unfiltered"`
}

func checkpointOf(run *store.Run) (at checkpoint, err error) {
	if run.Checkpoint != nil {
		if err := json.Unmarshal(run.Checkpoint, &at); err != nil {
			return at, Final(fmt.Errorf("read the run's checkpoint: %w", err))
		}
	}
	return at, nil
}
