package worker

import (
	"go.temporal.io/sdk/worker"

	"joorsync/activities"
	"joorsync/workflows"
)

func (d Deps) registerReconcile(r worker.Registry) {
	r.RegisterWorkflow(workflows.Reconcile)
	r.RegisterActivity(&activities.Exports{Store: d.Store, JOOR: d.JOOR, Log: d.Log})
	r.RegisterWorkflow(workflows.AcceptDiscrepancies)
	r.RegisterActivity(&activities.Discrepancies{Store: d.Store})
}
