package worker

import (
	"go.temporal.io/sdk/worker"

	"joorsync/activities"
	"joorsync/workflows"
)

func (d Deps) registerSubscription(r worker.Registry) {
	r.RegisterWorkflow(workflows.MonitorSubscription)
	r.RegisterWorkflow(workflows.RecoverSubscription)
	r.RegisterActivity(&activities.Subscriptions{
		JOOR: d.JOOR, Store: d.Store, Log: d.Log,
		PublicURL: d.Settings.PublicURL, Interval: d.Settings.MonitorInterval, ExportLag: d.Settings.ExportLag,
	})
}
