package activities

import (
	"context"
	"time"

	"go.temporal.io/sdk/activity"
)

// keepAlive heartbeats until stop is called, so that Temporal can tell a slow
// step from a dead worker.
func keepAlive(ctx context.Context) (stop func()) {
	ctx, stop = context.WithCancel(ctx)
	go func() {
		for pause(ctx, time.Second) {
			activity.RecordHeartbeat(ctx)
		}
	}()
	return stop
}

// pause waits, and reports false if ctx ended or the worker began to stop first.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
	case <-activity.GetWorkerStopChannel(ctx):
	}
	return false
}

// stopping reports whether an activity that can end early should do so.
func stopping(ctx context.Context) bool {
	select {
	case <-ctx.Done():
	case <-activity.GetWorkerStopChannel(ctx):
	default:
		return false
	}
	return true
}
