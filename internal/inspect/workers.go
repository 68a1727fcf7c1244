package inspect

import (
	"context"
	"fmt"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"joorsync/internal/catalog"
	"joorsync/workflows"
)

// Workers is what Temporal knows of the workers and their schedules.
type Workers struct {
	PolledAt       time.Time            // when one last asked for work; zero if none has in five minutes
	Mirrors        map[string]time.Time // by fingerprint, when a worker for each last asked
	PausedMonitors []string             // accounts
}

// readWorkers lists the schedules, since to describe one is to query its workflow.
func readWorkers(ctx context.Context, temporal client.Client) (w Workers, err error) {
	queue, err := temporal.DescribeTaskQueue(ctx, workflows.TaskQueue, enums.TASK_QUEUE_TYPE_WORKFLOW)
	if err != nil {
		return w, fmt.Errorf("look for workers: %w", err)
	}
	w.Mirrors = map[string]time.Time{}
	for _, poller := range queue.GetPollers() {
		at := poller.GetLastAccessTime().AsTime()
		w.PolledAt = catalog.Latest(w.PolledAt, at)
		if mirror := workflows.MirrorOfWorker(poller.GetIdentity()); mirror != "" {
			w.Mirrors[mirror] = catalog.Latest(w.Mirrors[mirror], at)
		}
	}

	schedules, err := temporal.ScheduleClient().List(ctx, client.ScheduleListOptions{})
	for err == nil && schedules.HasNext() {
		var schedule *client.ScheduleListEntry
		if schedule, err = schedules.Next(); err == nil && schedule.Paused {
			if account, _ := workflows.ScheduleAccount(schedule.ID); schedule.ID == workflows.MonitorID(account) {
				w.PausedMonitors = append(w.PausedMonitors, account)
			}
		}
	}
	if err != nil {
		return w, fmt.Errorf("list the schedules: %w", err)
	}
	return w, nil
}
