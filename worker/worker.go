// Package worker registers the workflows and activities with Temporal, and
// keeps their schedules.
package worker

import (
	"context"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"
	"golang.org/x/sync/errgroup"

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

// Run works until ctx ends, and then lets running activities finish. Temporal
// must be up when it is called; later outages are waited out.
func Run(ctx context.Context, d Deps) error {
	w := worker.New(d.Client, workflows.TaskQueue, worker.Options{
		// The default of 1,000 each would only queue up for the database's pool.
		MaxConcurrentActivityExecutionSize:      64,
		MaxConcurrentLocalActivityExecutionSize: 32,
		MaxConcurrentWorkflowTaskExecutionSize:  64,
		MaxConcurrentWorkflowTaskPollers:        8,
		WorkerStopTimeout:                       10 * time.Second,
	})
	d.register(w)

	group, ctx := errgroup.WithContext(ctx)
	stop := make(chan any)
	context.AfterFunc(ctx, func() { close(stop) })
	group.Go(func() error { return w.Run(stop) })
	group.Go(func() error { d.watchInbox(ctx); return nil })
	group.Go(func() error { d.keepSchedules(ctx); return nil })
	return group.Wait()
}

func (d Deps) register(r worker.Registry) {
	d.registerDeliveries(r)
	d.registerReconcile(r)
	d.registerSubscription(r)
}
