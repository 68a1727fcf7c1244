// Package worker registers the workflows and activities with Temporal, and
// keeps their schedules.
package worker

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"

	"joorsync/activities"
	"joorsync/internal/config"
	"joorsync/internal/store"
	"joorsync/workflows"
)

// Deps is what the activities need.
type Deps struct {
	Client   client.Client
	Starter  *workflows.Starter
	Store    *store.Store
	Inbox    *store.Inbox
	JOOR     *activities.JOOR
	Accounts config.Accounts
	Settings config.Settings
	Log      *slog.Logger
	Metrics  prometheus.Registerer
}

// Run works until ctx ends, and then lets running activities finish. It waits
// out an outage of Temporal.
func Run(ctx context.Context, d Deps) {
	var group sync.WaitGroup
	group.Go(func() { d.work(ctx) })
	group.Go(func() { d.watchInbox(ctx) })
	group.Go(func() { d.keepSchedules(ctx) })
	group.Wait()
}

// work replaces a worker that fails, as one does if Temporal is down at its
// start. To give up would stop the ingress of the same process.
func (d Deps) work(ctx context.Context) {
	deliveries := activities.NewDeliveries(d.Store, d.Inbox, d.Log, d.Metrics)
	stop := make(chan any)
	context.AfterFunc(ctx, func() { close(stop) })
	for ctx.Err() == nil {
		w := worker.New(d.Client, workflows.TaskQueue, worker.Options{
			// The default of 1,000 each would only queue up for the database's pool.
			MaxConcurrentActivityExecutionSize:      64,
			MaxConcurrentLocalActivityExecutionSize: 32,
			MaxConcurrentWorkflowTaskExecutionSize:  64,
			MaxConcurrentWorkflowTaskPollers:        8,
			WorkerStopTimeout:                       10 * time.Second,
		})
		d.register(w, deliveries)
		if err := w.Run(stop); err != nil {
			d.Log.Warn("cannot run the worker; trying on", "cause", err)
		}
		select {
		case <-stop:
		case <-time.After(2 * time.Second):
		}
	}
}

func (d Deps) register(r worker.Registry, deliveries *activities.Deliveries) {
	d.registerDeliveries(r, deliveries)
	d.registerReconcile(r)
	d.registerSubscription(r)
}
