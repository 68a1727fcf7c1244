// Package worker registers the workflows and activities with Temporal, and
// keeps their schedules.
package worker

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/worker"

	"joorsync/activities"
	"joorsync/internal/config"
	"joorsync/internal/logs"
	"joorsync/internal/publish"
	"joorsync/internal/starter"
	"joorsync/internal/store/destinations"
	"joorsync/internal/store/inbox"
	"joorsync/internal/store/mirror"
	"joorsync/workflows"
)

// Deps is what the activities need.
type Deps struct {
	Identity string
	Temporal *starter.Starter
	Mirror   *mirror.Store
	Inbox    *inbox.Store
	Accounts config.Accounts
	Settings config.Settings
	Log      *slog.Logger
	Metrics  prometheus.Registerer

	// These use connections of their own, so that deliveries never wait for one.
	Destinations *destinations.Store
	Publisher    *publish.Publisher
}

// Run works until ctx ends, and then lets running activities finish. It waits
// out an outage of Temporal.
func Run(ctx context.Context, d Deps) {
	var group sync.WaitGroup
	deliveries := activities.NewDeliveries(d.Mirror, d.Inbox, d.Log, d.Metrics)
	group.Go(func() { d.work(ctx, func() worker.Worker { return d.mainWorker(deliveries) }) })
	turns := make(chan struct{})
	group.Go(func() { d.work(ctx, func() worker.Worker { return d.retryWorker(deliveries, turns) }) })
	group.Go(func() { d.paceRetries(ctx, deliveries.Retries, turns) })
	// Looking at the inbox costs one index probe, where a schedule would cost Temporal actions even when idle.
	group.Go(func() { d.repeat(ctx, 100*time.Millisecond, "cannot drain the inbox; trying on", d.drainIfPending) })
	group.Go(func() { d.repeat(ctx, time.Second, "cannot keep the search index; trying on", d.keepSearchIndex) })
	group.Go(func() { d.work(ctx, d.publishWorker) })
	group.Go(func() {
		d.repeat(ctx, wakePace, "cannot start the sending to a destination; trying on", (&waker{Deps: d}).step)
	})
	schedules := newKeeper(d)
	group.Go(func() {
		d.repeat(ctx, time.Second, "cannot keep the schedules; trying on", func(ctx context.Context) error { return schedules.step(ctx, time.Now()) })
	})
	group.Wait()
}

// repeat runs a step at once, and then at each interval until ctx ends.
func (d Deps) repeat(ctx context.Context, interval time.Duration, warning string, step func(context.Context) error) {
	log := logs.Throttle(d.Log, 1, time.Minute)
	for tick := time.Tick(interval); ctx.Err() == nil; {
		if err := step(ctx); err != nil && ctx.Err() == nil {
			log.Warn(warning, "cause", err)
		}
		select {
		case <-ctx.Done():
		case <-tick:
		}
	}
}

// work replaces a worker that fails, as one does if Temporal is down at its
// start. Giving up would stop the ingress of the same process.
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
	w := worker.New(d.Temporal.Client, workflows.TaskQueue, worker.Options{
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

// register lists every workflow of the main task queue, each with its activities.
func (d Deps) register(r worker.Registry, deliveries *activities.Deliveries) {
	joor := activities.NewJOOR(d.Accounts, d.Mirror, d.Settings.CreditBudget)

	r.RegisterWorkflow(workflows.ApplyDelivery)
	r.RegisterActivity(deliveries)

	r.RegisterWorkflow(workflows.DrainInbox)
	r.RegisterWorkflow(workflows.CatchUp)
	r.RegisterActivity(activities.NewDrain(deliveries, d.Temporal, d.Log))

	r.RegisterWorkflow(workflows.MonitorSubscription)
	r.RegisterWorkflow(workflows.RecoverSubscription)
	r.RegisterActivity(&activities.Subscriptions{
		JOOR: joor, Mirror: d.Mirror, Temporal: d.Temporal, Log: d.Log,
		PublicURL: d.Settings.PublicURL, Interval: d.Settings.MonitorInterval, ExportLag: d.Settings.ExportLag,
	})

	r.RegisterWorkflow(workflows.Reconcile)
	r.RegisterActivity(&activities.Exports{JOOR: joor, Mirror: d.Mirror, Temporal: d.Temporal, Log: d.Log, Lag: d.Settings.ExportLag})
	for _, name := range workflows.RetiredSteps {
		r.RegisterActivityWithOptions(workflows.RetiredStep, activity.RegisterOptions{Name: name})
	}

	r.RegisterWorkflow(workflows.AcceptDiscrepancies)
	r.RegisterWorkflow(workflows.DismissDiscrepancies)
	r.RegisterWorkflow(workflows.ReopenDiscrepancies)
	r.RegisterActivity(&activities.Discrepancies{JOOR: joor, Mirror: d.Mirror})

	r.RegisterWorkflow(workflows.Prune)
	r.RegisterActivity(&activities.Pruning{Mirror: d.Mirror, Inbox: d.Inbox, HistoryDays: d.Settings.HistoryDays})
}
