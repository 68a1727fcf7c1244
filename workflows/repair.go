package workflows

import (
	"go.temporal.io/sdk/workflow"

	"joorsync/internal/subscription"
)

// Repair describes a reconciliation that an account needs.
type Repair struct {
	Reason  string `json:"reason"`
	Started string `json:"started,omitempty"` // the workflow's ID
	Waiting string `json:"waiting,omitempty"` // why none was started
}

// repair starts the reconciliation that is due. It returns nil if none is needed.
func repair(ctx workflow.Context, account string) (*Repair, error) {
	var plan subscription.RepairPlan
	err := workflow.ExecuteActivity(withFewRetries(ctx, "See whether a reconciliation is due"), subscriptions.PlanRepair, account).Get(ctx, &plan)
	if err != nil || plan.Reason == "" {
		return nil, err
	}
	result := &Repair{Reason: plan.Reason, Waiting: plan.Waiting}
	if !plan.Start {
		return result, nil
	}

	id, in := ReconcileID(account), ReconcileInput{Account: account, ProductIDs: plan.ProductIDs}
	started, err := startDetached(ctx, id, in.Summary()+" ("+plan.Reason+")", Reconcile, in)
	if started {
		result.Started = id
	} else if err == nil {
		result.Waiting = "another reconciliation is running: " + id
	}
	return result, err
}
