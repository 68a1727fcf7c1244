package worker

import (
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/worker"

	"joorsync/activities"
	"joorsync/workflows"
)

func (d Deps) registerReconcile(r worker.Registry) {
	r.RegisterWorkflow(workflows.Reconcile)
	r.RegisterActivity(&activities.Exports{Store: d.Store, JOOR: d.JOOR, Lag: d.Settings.ExportLag, Log: d.Log})
	for _, name := range workflows.RetiredSteps {
		r.RegisterActivityWithOptions(workflows.RetiredStep, activity.RegisterOptions{Name: name})
	}

	r.RegisterWorkflow(workflows.AcceptDiscrepancies)
	r.RegisterWorkflow(workflows.DismissDiscrepancies)
	r.RegisterWorkflow(workflows.ReopenDiscrepancies)
	r.RegisterActivity(&activities.Discrepancies{Store: d.Store, JOOR: d.JOOR})
}
