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
	Identity string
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
	deliveries := activities.NewDeliveries(d.Store, d.Inbox, d.Log, d.Metrics)
	group.Go(func() { d.work(ctx, func() worker.Worker { return d.mainWorker(deliveries) }) })
	turns := make(chan struct{})
	group.Go(func() { d.work(ctx, func() worker.Worker { return d.retryWorker(deliveries, turns) }) })
	group.Go(func() { d.paceRetries(ctx, deliveries.Retries, turns) })
	group.Go(func() { d.watchInbox(ctx) })
	group.Go(func() { d.keepSchedules(ctx) })
	group.Wait()
}

// work replaces a worker that fails, as one does if Temporal is down at its
// start. To give up would stop the ingress of the same process.
func (d Deps) work(ctx context.Context, newWorker func() worker.Worker) {
	stop := make(chan any)
	context.AfterFunc(ctx, func() { close(stop) })
	for ctx.Err() == nil {
		if err := newWorker().Run(stop); err != nil {
			d.Log.Warn("cannot run the worker; trying on", "cause", err)
		}
		select {
		case <-stop:
		case <-time.After(2 * time.Second):
		}
	}
}

// stopTime is how long running activities get to finish.
const stopTime = 10 * time.Second

func (d Deps) mainWorker(deliveries *activities.Deliveries) worker.Worker {
	w := worker.New(d.Client, workflows.TaskQueue, worker.Options{
		Identity: d.Identity,
		// The default of 1,000 each would only queue up for the database's pool.
		MaxConcurrentActivityExecutionSize:      64,
		MaxConcurrentLocalActivityExecutionSize: 32,
		MaxConcurrentWorkflowTaskExecutionSize:  64,
		MaxConcurrentWorkflowTaskPollers:        8,
		WorkerStopTimeout:                       stopTime,
	})
	d.register(w, deliveries)
	return w
}

func (d Deps) register(r worker.Registry, deliveries *activities.Deliveries) {
	d.registerDeliveries(r, deliveries)
	d.registerReconcile(r)
	d.registerSubscription(r)
}
