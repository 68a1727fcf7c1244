package workflows

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"joorsync/activities"
	"joorsync/internal/catalog"
)

// maxReconcileTime bounds both the wait for a turn and the reading of an export.
const maxReconcileTime = 12 * time.Hour

// ReconcileFailed is the type of a failure whose details hold the result so far.
const ReconcileFailed = "ReconcileFailed"

// ReconcileID is the ID of the reconciliations that joorsync starts itself.
// Runs take turns whatever their IDs; this one keeps them from queueing up.
func ReconcileID(account string) string { return SystemID("reconcile", account) }

// Reconcile compares the mirror with JOOR's export. It repairs what is safe to
// repair and opens a discrepancy for the rest.
func Reconcile(ctx workflow.Context, in activities.ReconcileInput) (activities.ReconcileResult, error) {
	var (
		exports *activities.Exports
		outcome activities.Outcome
		result  activities.ReconcileResult
	)
	in.Account = cmp.Or(in.Account, catalog.DefaultAccount)
	if err := in.Check(); err != nil {
		return result, activities.Final(err)
	}

	waiting := workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		Summary:                "Wait until the account has no other reconciliation",
		StartToCloseTimeout:    30 * time.Second,
		ScheduleToCloseTimeout: maxReconcileTime,
		RetryPolicy:            &temporal.RetryPolicy{InitialInterval: time.Second, MaximumInterval: 5 * time.Second},
	})
	if err := workflow.ExecuteActivity(waiting, exports.TakeTurn, in).Get(ctx, &outcome.RunID); err != nil {
		return result, err
	}

	failure := compare(ctx, in, &outcome)
	if failure != nil {
		outcome.Failure = MessageOf(failure)
	}

	ending, _ := workflow.NewDisconnectedContext(ctx) // a cancelled run gives up its turn too
	ending = withEndlessRetries(ending, workflow.ActivityOptions{
		Summary:                "Count the results and end the run",
		ScheduleToCloseTimeout: time.Hour,
		HeartbeatTimeout:       10 * time.Second,
	})
	err := workflow.ExecuteActivity(ending, exports.EndTurn, outcome).Get(ending, &result)
	if err != nil || temporal.IsCanceledError(failure) {
		return result, cmp.Or(failure, err)
	}
	workflow.SetCurrentDetails(ctx, Markdown(result.Headline()))
	if failure != nil {
		return result, temporal.NewNonRetryableApplicationError(outcome.Failure, ReconcileFailed, failure, result)
	}
	return result, nil
}

func compare(ctx workflow.Context, in activities.ReconcileInput, outcome *activities.Outcome) error {
	var (
		exports  *activities.Exports
		progress activities.Progress
		reading  = activities.Reading{RunID: outcome.RunID, ExpectCount: in.ExpectCount}
	)
	for deadline := workflow.Now(ctx).Add(maxReconcileTime); !progress.Done; {
		if workflow.Now(ctx).After(deadline) {
			return activities.Final(fmt.Errorf("the export had not ended after %d rows and %s", progress.Read, maxReconcileTime))
		}
		if err := workflow.ExecuteActivity(longStep(ctx, "Read the export and repair the mirror"), exports.ReadExport, reading).Get(ctx, &progress); err != nil {
			return err
		}
		workflow.SetCurrentDetails(ctx, fmt.Sprintf("%d rows read", progress.Read))
	}

	// If JOOR cannot be asked, these cases become discrepancies, so the run goes on.
	if in.FileID == "" {
		err := workflow.ExecuteActivity(longStep(ctx, "Ask again for the products that the export lacked"), exports.AskAgainForAbsent, outcome.RunID).Get(ctx, nil)
		if err != nil {
			outcome.Notes = append(outcome.Notes, "Could not ask again for absent products: "+MessageOf(err))
		}
		err = workflow.ExecuteActivity(longStep(ctx, "Ask the live API whether deleted products have returned"), exports.ConfirmReturns, outcome.RunID).Get(ctx, nil)
		if err != nil {
			outcome.Notes = append(outcome.Notes, "Could not ask whether deleted products have returned: "+MessageOf(err))
		}
	}
	return workflow.ExecuteActivity(longStep(ctx, "Record what the export lacked"), exports.RecordGaps, outcome.RunID).Get(ctx, nil)
}

// longStep is for a step that heartbeats, and whose attempts build on each other.
func longStep(ctx workflow.Context, summary string) workflow.Context {
	return workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		Summary:             summary,
		StartToCloseTimeout: 2 * time.Hour,
		HeartbeatTimeout:    10 * time.Second,
		RetryPolicy:         &temporal.RetryPolicy{InitialInterval: time.Second, MaximumAttempts: 5},
	})
}

// ReconcileSummary describes a run in one line of plain text.
func ReconcileSummary(in activities.ReconcileInput) string {
	summary := "Reconcile " + in.Account
	if in.ProductIDs != nil {
		summary = fmt.Sprintf("Reconcile %d of the products of %s", len(in.ProductIDs), in.Account)
	}
	if in.FileID != "" {
		summary += " with a file"
	}
	if in.DryRun {
		summary += " (dry run)"
	}
	return summary
}

// StartReconcile starts a run for a person. It waits its turn behind any other.
func StartReconcile(ctx context.Context, c client.Client, in activities.ReconcileInput) (client.WorkflowRun, error) {
	return c.ExecuteWorkflow(ctx, byHand("reconcile", in.Account, ReconcileSummary(in)), Reconcile, in)
}

// byHand gives each command a workflow of its own.
func byHand(kind, account, summary string) client.StartWorkflowOptions {
	return client.StartWorkflowOptions{
		ID:            SystemID(kind, account, strings.ToLower(rand.Text()[:10])),
		TaskQueue:     TaskQueue,
		StaticSummary: Markdown(summary),
	}
}
