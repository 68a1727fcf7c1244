package workflows

import (
	"cmp"
	"errors"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"joorsync/internal/reconcile"
)

// RetiredSteps are the activities of version 0.1.0's Reconcile. A worker answers each with RetiredStep.
var RetiredSteps = []string{"TakeTurn", "ReadExport", "AskAgainForAbsent", "ConfirmReturns", "RecordGaps", "EndTurn"}

const retired = "Retired"

// RetiredStep fails without a retry, which ends a run of version 0.1.0.
func RetiredStep() error {
	return temporal.NewNonRetryableApplicationError("joorsync was upgraded, so this run starts again", retired, nil)
}

// startAgainAfterUpgrade is for a run that version 0.1.0 left open. It
// schedules that version's activities in the same order, so that the history
// replays. The first unfinished one fails, and the run then starts again.
func startAgainAfterUpgrade(ctx workflow.Context, in ReconcileInput) (result reconcile.Result, err error) {
	options := workflow.ActivityOptions{StartToCloseTimeout: time.Minute}
	step := func(name string) workflow.Future {
		return workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, options), name)
	}
	compare := func() error {
		var progress struct{ Done bool }
		for deadline := workflow.Now(ctx).Add(MaxReconcileTime); !progress.Done; {
			if workflow.Now(ctx).After(deadline) {
				return errors.New("the export had not ended in time")
			}
			if err := step("ReadExport").Get(ctx, &progress); err != nil {
				return err
			}
		}
		if in.FileID == "" {
			_ = step("AskAgainForAbsent").Get(ctx, nil)
			_ = step("ConfirmReturns").Get(ctx, nil)
		}
		return step("RecordGaps").Get(ctx, nil)
	}

	if err = step("TakeTurn").Get(ctx, nil); err == nil {
		failure := compare()
		ending, _ := workflow.NewDisconnectedContext(workflow.WithActivityOptions(ctx, options))
		notEnded := workflow.ExecuteActivity(ending, "EndTurn").Get(ending, &result)
		err = cmp.Or(ctx.Err(), notEnded, failure)
	}
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok && failure.Type() == retired {
		return result, workflow.NewContinueAsNewError(ctx, Reconcile, in)
	}
	return result, err
}
