package starter

import (
	"context"
	"strings"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/workflow"

	"joorsync/activities"
	"joorsync/workflows"
)

// Decision is one of the workflows by which a person decides about discrepancies.
type Decision struct {
	verb     string
	workflow func(workflow.Context, activities.Choice) (workflows.DecisionResult, error)
}

// The decisions.
var (
	Accept  = Decision{"Accept", workflows.AcceptDiscrepancies}
	Dismiss = Decision{"Dismiss", workflows.DismissDiscrepancies}
	Reopen  = Decision{"Reopen", workflows.ReopenDiscrepancies}
)

// StartDecision starts a decision for a person.
func (s *Starter) StartDecision(ctx context.Context, d Decision, in activities.Choice) (client.WorkflowRun, error) {
	summary := workflows.WithDryRun(d.verb+" discrepancies of "+in.Account, in.DryRun)
	return s.Client.ExecuteWorkflow(ctx, manualStart(strings.ToLower(d.verb), in.Account, summary), d.workflow, in)
}
