package workflows

import (
	"cmp"
	"context"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/workflow"

	"joorsync/activities"
	"joorsync/internal/catalog"
)

// AcceptDiscrepancies takes JOOR's side of the chosen discrepancies. It is the
// only way in which an export deletes anything.
func AcceptDiscrepancies(ctx workflow.Context, in activities.AcceptInput) (activities.AcceptResult, error) {
	var (
		discrepancies *activities.Discrepancies
		acceptance    activities.Acceptance
		result        activities.AcceptResult
	)
	in.Account = cmp.Or(in.Account, catalog.DefaultAccount)
	if err := in.Check(); err != nil {
		return result, activities.Final(err)
	}
	err := workflow.ExecuteActivity(longStep(ctx, "Count what would be deleted"), discrepancies.WeighAcceptance, in).Get(ctx, &acceptance)
	if err != nil {
		return result, err
	}
	err = workflow.ExecuteActivity(longStep(ctx, "Take JOOR's side"), discrepancies.TakeJOORsSide, acceptance).Get(ctx, &result)
	return result, err
}

// StartAccept starts AcceptDiscrepancies for a person.
func StartAccept(ctx context.Context, c client.Client, in activities.AcceptInput) (client.WorkflowRun, error) {
	return c.ExecuteWorkflow(ctx, byHand("accept", in.Account, "Accept discrepancies of "+in.Account), AcceptDiscrepancies, in)
}
