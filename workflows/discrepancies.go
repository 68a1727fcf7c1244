package workflows

import (
	"cmp"
	"context"

	"go.temporal.io/sdk/workflow"

	"joorsync/activities"
	"joorsync/internal/config"
	"joorsync/internal/reconcile"
)

// DecisionResult says what a person decided, and about what.
type DecisionResult struct {
	activities.Decided
	DryRun        bool                `json:"dry_run"`
	By            string              `json:"by,omitempty"`
	NeedsForce    bool                `json:"needs_force,omitempty"` // of a dry run
	Discrepancies []reconcile.Example `json:"discrepancies"`         // the first that were chosen, with both values
}

// AcceptDiscrepancies takes JOOR's side of the chosen discrepancies. It is the
// only way in which an export deletes anything.
func AcceptDiscrepancies(ctx workflow.Context, in activities.Choice) (DecisionResult, error) {
	return decide(ctx, in, discrepancies.WeighAcceptance, "Take JOOR's side", discrepancies.TakeJOORsSide)
}

// DismissDiscrepancies keeps our side, for as long as neither value changes.
func DismissDiscrepancies(ctx workflow.Context, in activities.Choice) (DecisionResult, error) {
	return decide(ctx, in, discrepancies.ListOpen, "Keep our side", discrepancies.Dismiss)
}

// ReopenDiscrepancies undoes dismissals.
func ReopenDiscrepancies(ctx workflow.Context, in activities.Choice) (DecisionResult, error) {
	return decide(ctx, in, discrepancies.ListDismissed, "Open them again", discrepancies.Reopen)
}

func decide(
	ctx workflow.Context, in activities.Choice,
	list func(context.Context, activities.Choice) (activities.Chosen, error),
	summary string, act func(context.Context, activities.Chosen) (activities.Decided, error),
) (DecisionResult, error) {
	in.Account = cmp.Or(in.Account, config.DefaultAccount)
	if err := in.Check(); err != nil {
		return DecisionResult{}, activities.Final(err)
	}
	chosen, err := runStep(ctx, "List the chosen discrepancies, with both values", list, in)
	if err != nil {
		return DecisionResult{}, err
	}
	result := DecisionResult{DryRun: in.DryRun, By: in.By, NeedsForce: chosen.NeedsForce, Discrepancies: append([]reconcile.Example{}, chosen.First...)}
	chosen.First = nil // the history has them already
	result.Decided, err = runStep(ctx, WithDryRun(summary, in.DryRun), act, chosen)
	return result, err
}
