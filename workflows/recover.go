package workflows

import (
	"cmp"
	"time"

	"go.temporal.io/sdk/workflow"

	"joorsync/activities"
	"joorsync/internal/config"
)

// RecoverInput names the account whose subscription to resume.
type RecoverInput struct {
	Account string `json:"account"`
	// Scheduled marks a run that the monitor started, which obeys a pause of
	// the monitor's schedule. A run started by hand does not.
	Scheduled bool `json:"scheduled,omitempty"`
}

// UnmarshalJSON refuses an unknown field: a misspelt one must not resume the
// default account in place of another.
func (in *RecoverInput) UnmarshalJSON(data []byte) error {
	type plain RecoverInput
	return activities.DecodeStrictly(data, (*plain)(in), "account")
}

// RecoverResult says why the subscription was suspended and what was done.
type RecoverResult struct {
	Attempts      *activities.Attempts `json:"failed_attempts,omitempty"`
	AttemptsError string               `json:"failed_attempts_error,omitempty"`
	activities.Resumption
	Repair *Repair `json:"repair,omitempty"`
}

// RecoverSubscription resumes a suspended subscription once the ingress can
// take JOOR's replay, and starts a reconciliation if JOOR advises one. If the
// ingress stays broken it fails, and the monitor starts another.
func RecoverSubscription(ctx workflow.Context, in RecoverInput) (result RecoverResult, err error) {
	account := cmp.Or(in.Account, config.DefaultAccount)
	if err := activities.CheckScope(account, nil); err != nil {
		return result, activities.Final(err)
	}

	// The record explains the suspension, but the resume does not depend on it.
	if err := recordFailedAttempts(ctx, account).Get(ctx, &result.Attempts); err != nil {
		result.AttemptsError = MessageOf(err)
	}

	err = workflow.ExecuteActivity(withLongRetries(ctx, "Wait until the ingress can verify and store", 10*time.Second),
		subscriptions.AwaitIngress, account).Get(ctx, nil)
	if err != nil {
		return result, err
	}

	resume := activities.ResumeRequest{Account: account}
	if in.Scheduled {
		resume.Hold = MonitorID(account)
	}
	err = workflow.ExecuteActivity(withLongRetries(ctx, "Resume the subscription", time.Minute),
		subscriptions.ResumeSubscription, resume).Get(ctx, &result.Resumption)
	if err != nil || !result.ResyncAdvised {
		return result, err
	}

	// The advice is in the database now. If this fails, the monitor follows it.
	result.Repair, err = repair(ctx, account)
	return result, err
}

// withLongRetries is for a step that waits out an outage, up to half an hour.
func withLongRetries(ctx workflow.Context, summary string, eachTry time.Duration) workflow.Context {
	return withBackOff(ctx, workflow.ActivityOptions{Summary: summary, StartToCloseTimeout: eachTry, ScheduleToCloseTimeout: 30 * time.Minute})
}
