package worker

import (
	"context"
	"errors"
	"time"

	"go.temporal.io/sdk/worker"

	"joorsync/activities"
	"joorsync/internal/store/destinations"
	"joorsync/workflows"
)

// publishWorker has a task queue of its own, so that no destination takes a slot from deliveries.
// Each has one activity at a time, so the default of 1,000 slots lets none wait for another.
func (d Deps) publishWorker() worker.Worker {
	w := worker.New(d.Temporal.Client, workflows.PublishQueue, worker.Options{Identity: d.Identity, WorkerStopTimeout: stopTime})
	d.registerPublish(w)
	return w
}

func (d Deps) registerPublish(r worker.Registry) {
	r.RegisterWorkflow(workflows.Publish)
	r.RegisterActivity(&activities.Destinations{Publisher: d.Publisher})
}

// waker starts Publish for each destination that has work. Looking costs a few index
// probes, where a schedule or an open workflow would cost Temporal actions even when idle.
type waker struct {
	Deps
	quietUntil time.Time
	woken      map[int64]wakings // for the destinations that have been woken and are still not tended
}

type wakings struct{ first, last time.Time }

const wakePace = 25 * time.Millisecond

func (w *waker) step(ctx context.Context) error {
	if time.Now().Before(w.quietUntil) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	all, err := w.Destinations.All(ctx)
	woken := map[int64]wakings{}
	for _, d := range all {
		var failure error
		if d.Behind && !d.Tended { // this way a change to another account starts no workflow
			d, failure = w.Destinations.QueueChanges(ctx, d)
		}
		if failure == nil && d.Due && !d.Tended && !d.Paused() && !d.Now.Before(d.NextTry) {
			woken[d.ID], failure = w.wake(ctx, d)
		}
		err = errors.Join(err, failure)
	}
	switch w.woken = woken; {
	case err != nil:
		w.quietUntil = time.Now().Add(time.Second)
	case len(all) == 0:
		w.quietUntil = time.Now().Add(4 * wakePace)
	}
	return err
}

// wake asks less and less often, since each signal adds to the history of a workflow that cannot answer it.
func (w *waker) wake(ctx context.Context, d destinations.Destination) (wakings, error) {
	woken, again := w.woken[d.ID]
	if again && time.Since(woken.last) < min(max(woken.last.Sub(woken.first), time.Second), time.Minute) {
		return woken, nil
	}
	if woken.last = time.Now(); !again {
		woken.first = woken.last
	}
	if err := w.Temporal.WakePublish(ctx, d.Name); err != nil {
		return wakings{woken.last, woken.last}, err
	}
	return woken, nil
}
