package workflows

import (
	"cmp"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"joorsync/activities"
	"joorsync/internal/config"
)

// MonitorInput names the account to look after.
type MonitorInput struct {
	Account string `json:"account"`
}

// UnmarshalJSON refuses an unknown field: a misspelt one must not check the
// default account in place of another.
func (in *MonitorInput) UnmarshalJSON(data []byte) error {
	type plain MonitorInput
	return activities.DecodeStrictly(data, (*plain)(in), "account")
}

// MonitorResult says what one run found and what it started.
type MonitorResult struct {
	Subscription activities.Check     `json:"subscription"`
	Recovery     string               `json:"recovery,omitempty"` // ID of the workflow that is resuming it
	Attempts     *activities.Attempts `json:"failed_attempts,omitempty"`
	Repair       *Repair              `json:"repair,omitempty"`
}

// MonitorSubscription checks one account, and starts whatever heals it: a
// resume, a reconciliation, or a re-walk of the products in doubt. It waits for
// none of them, so the next run comes on time. A step that fails does not stop
// the later ones, but fails the run at its end.
func MonitorSubscription(ctx workflow.Context, in MonitorInput) (result MonitorResult, _ error) {
	account := cmp.Or(in.Account, config.DefaultAccount)
	if err := activities.CheckScope(account, nil); err != nil {
		return result, activities.Final(err)
	}

	var recoverErr, listErr, repairErr error
	check := &result.Subscription
	checkErr := workflow.ExecuteActivity(withFewRetries(ctx, "Read the subscription's status and stats"),
		subscriptions.CheckSubscription, account).Get(ctx, check)
	if check.Problem != "" {
		checkErr = temporal.NewApplicationError(check.Problem, activities.FailureJOOR)
	}

	if check.Suspended && check.WaitUntil.IsZero() {
		result.Recovery = SystemID("recover", account)
		_, recoverErr = startDetached(ctx, result.Recovery, "Resume the suspended subscription of "+account,
			RecoverSubscription, RecoverInput{Account: account, Scheduled: true})
	}

	// The count rolls over 24 hours, so it can stay flat while deliveries are lost.
	if check.Problem != "" || (check.Expired24h != nil && *check.Expired24h > 0) {
		listErr = recordFailedAttempts(ctx, account).Get(ctx, &result.Attempts)
	}

	result.Repair, repairErr = repair(ctx, account)
	return result, cmp.Or(checkErr, recoverErr, listErr, repairErr)
}

func recordFailedAttempts(ctx workflow.Context, account string) workflow.Future {
	return workflow.ExecuteActivity(withFewRetries(ctx, "Record JOOR's failed attempts and their codes"), subscriptions.RecordFailedAttempts, account)
}

// startDetached starts a workflow that outlives this one, unless one with that
// ID is running.
func startDetached[In, Out any](ctx workflow.Context, id, summary string, child func(workflow.Context, In) (Out, error), in In) (started bool, err error) {
	ctx = workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{
		WorkflowID:            id,
		StaticSummary:         Markdown(summary),
		ParentClosePolicy:     enums.PARENT_CLOSE_POLICY_ABANDON,
		WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE,
	})
	err = workflow.ExecuteChildWorkflow(ctx, child, in).GetChildWorkflowExecution().Get(ctx, nil)
	if temporal.IsWorkflowExecutionAlreadyStartedError(err) {
		return false, nil
	}
	return err == nil, err
}

// withFewRetries is for a step that the monitor's next run would repeat anyway.
func withFewRetries(ctx workflow.Context, summary string) workflow.Context {
	return workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		Summary:                summary,
		StartToCloseTimeout:    30 * time.Second,
		ScheduleToCloseTimeout: time.Minute,
		RetryPolicy:            &temporal.RetryPolicy{InitialInterval: time.Second, MaximumAttempts: 3},
	})
}
