package workflows

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"joorsync/activities"
	"joorsync/internal/config"
	"joorsync/internal/reconcile"
)

const (
	// MaxReconcileTime bounds both the wait for another run and the reading of an export.
	MaxReconcileTime = 12 * time.Hour

	// stepsPerHistory is how many steps a run takes before it continues as new.
	stepsPerHistory = 100
)

// ReconcileFailed is the type of a failure whose details hold the result so far.
const ReconcileFailed = "ReconcileFailed"

// Reconcile compares the mirror with JOOR's export. It reads the export, checks
// that it is whole and compares it, and only then writes: it repairs what is safe
// to repair, and opens a discrepancy for the rest.
func Reconcile(ctx workflow.Context, in ReconcileInput) (reconcile.Result, error) {
	in.Account = cmp.Or(in.Account, config.DefaultAccount)
	if err := in.Check(); err != nil {
		return reconcile.Result{}, activities.Final(err)
	}
	if workflow.GetVersion(ctx, "staged-exports", workflow.DefaultVersion, 1) == workflow.DefaultVersion {
		return startAgainAfterUpgrade(ctx, in)
	}

	r := &reconciliation{in: in, runState: in.Continued}
	if r.runState == nil || workflow.GetInfo(ctx).ContinuedExecutionRunID == "" { // a person may have copied a later run's input
		if err := r.begin(ctx); err != nil {
			return reconcile.Result{}, err
		}
	}
	for steps := 0; r.Stage != finished; steps++ {
		if steps == stepsPerHistory && ctx.Err() == nil {
			in.Continued = r.runState
			return reconcile.Result{}, workflow.NewContinueAsNewError(ctx, Reconcile, in)
		}
		if err := r.step(ctx); err != nil {
			return r.end(ctx, err)
		}
		workflow.SetCurrentDetails(ctx, r.details())
	}
	return r.end(ctx, nil)
}

// stage is what a run does next. It may take many steps.
type stage string

const (
	reading       stage = "reading"
	listing       stage = "listing JOOR's products"
	tryingPaging  stage = "trying other ways of paging"
	askingByID    stage = "asking the export by ID"
	checking      stage = "checking"
	askingLiveAPI stage = "asking the live API"
	comparing     stage = "comparing"
	applying      stage = "applying"
	finished      stage = "finished"
)

// step runs one step, which sets the next stage if this one is done.
func (r *reconciliation) step(ctx workflow.Context) error {
	switch r.Stage {
	case reading:
		return r.readPage(ctx)
	case listing:
		return r.listProducts(ctx)
	case tryingPaging:
		return r.tryOtherPaging(ctx)
	case askingByID:
		return r.askByID(ctx)
	case checking:
		return r.check(ctx)
	case askingLiveAPI:
		return r.askLiveAPI(ctx)
	case comparing:
		return r.compare(ctx)
	case applying:
		return r.apply(ctx)
	default:
		return activities.Final(fmt.Errorf("a run has no stage %q", r.Stage))
	}
}

type reconciliation struct {
	in ReconcileInput
	*runState
}

// runState is what a run carries across continue-as-new.
type runState struct {
	activities.Begun
	Stage stage `json:"stage"`
	readState
	checkState
	planState

	Notes   []string `json:"notes,omitempty"`
	Failure string   `json:"failure,omitempty"` // fails the run, once the rows that it has are applied
}

func (r *reconciliation) begin(ctx workflow.Context) error {
	waiting := workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		Summary:                "Wait until the account has no other reconciliation",
		StartToCloseTimeout:    30 * time.Second,
		ScheduleToCloseTimeout: MaxReconcileTime,
		RetryPolicy:            &temporal.RetryPolicy{InitialInterval: time.Second, MaximumInterval: 5 * time.Second},
	})
	in := r.in
	r.runState = &runState{Stage: reading}
	err := workflow.ExecuteActivity(waiting, exports.BeginRun, activities.RunRequest{
		Account: in.Account, ProductIDs: in.ProductIDs, DryRun: in.DryRun, FileID: in.FileID,
	}).Get(ctx, &r.Begun)

	r.ReadUntil, r.Untrusted = workflow.Now(ctx).Add(MaxReconcileTime), r.Earlier.Untrusted
	r.Evidence = reconcile.Evidence{SomeProducts: in.ProductIDs != nil, ExpectCount: in.ExpectCount, GivenAsComplete: in.Complete}
	switch {
	case r.File != nil: // the command has read it
		r.Evidence.File, r.Evidence.Reading = true, r.File.Reading
		r.Stage, r.Failure, r.Evidence.ReadingFailed, r.File = checking, r.File.Error, r.File.Error != "", nil
	case in.ProductIDs != nil:
		r.Stage = askingByID
	}
	return err
}

// end records the run's result, even if the run was cancelled.
func (r *reconciliation) end(ctx workflow.Context, stopped error) (reconcile.Result, error) {
	if stopped != nil {
		r.Failure = MessageOf(stopped)
	}
	result := r.result()
	ending, _ := workflow.NewDisconnectedContext(ctx)
	ending = withHeartbeat(ending, "End the run: "+result.Headline())
	err := workflow.ExecuteActivity(ending, exports.EndRun, activities.Ended{RunID: r.RunID, Result: result}).Get(ending, nil)
	workflow.SetCurrentDetails(ctx, r.details())
	switch {
	case err != nil || temporal.IsCanceledError(stopped):
		return result, cmp.Or(stopped, err)
	case r.Failure != "":
		return result, temporal.NewNonRetryableApplicationError(r.Failure, ReconcileFailed, stopped, result)
	}
	return result, nil
}

// runStep runs an activity under withHeartbeat, and waits for its result.
func runStep[In, Out any](ctx workflow.Context, summary string, activity func(context.Context, In) (Out, error), in In) (out Out, err error) {
	err = workflow.ExecuteActivity(withHeartbeat(ctx, summary), activity, in).Get(ctx, &out)
	return out, err
}

// withHeartbeat is for a long step. Temporal retries it while it waits for credits or
// for a job, and through an outage of up to an hour. The summary must hold no text
// from outside, since the UI's timeline would show its Markdown escapes.
func withHeartbeat(ctx workflow.Context, summary string) workflow.Context {
	return workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		Summary:                summary,
		ScheduleToCloseTimeout: 70 * time.Minute,
		HeartbeatTimeout:       10 * time.Second,
		RetryPolicy:            &temporal.RetryPolicy{InitialInterval: time.Second, MaximumInterval: activities.MaxExportBackOff},
	})
}
