package inspect

import (
	"context"
	"fmt"
	"time"

	"go.temporal.io/api/enums/v1"

	"joorsync/internal/starter"
	"joorsync/workflows"
)

// OverdueAfter is how long a delivery's workflow may stay open before it counts as stuck.
const OverdueAfter = 5 * time.Minute

// Workflows is the backlog in Temporal. With no worker, or with the mirror down
// or locked, deliveries wait there and the inbox stays empty.
type Workflows struct {
	Open    int64 `json:"open"`
	Overdue int64 `json:"overdue"` // open for longer than OverdueAfter
}

// readWorkflows counts the overdue ones, since Temporal cannot sort workflows by age on every database.
func readWorkflows(ctx context.Context, temporal *starter.Starter, now time.Time) (w Workflows, err error) {
	if w.Open, err = temporal.CountRuns(ctx, starter.Open); w.Open > 0 {
		w.Overdue, err = temporal.CountRuns(ctx, starter.OpenBefore(now.Add(-OverdueAfter)))
	}
	return w, err
}

// Workers is what Temporal knows of the workers and their schedules.
type Workers struct {
	PolledAt       time.Time            // when one last asked for work; zero if none has in five minutes
	Mirrors        map[string]time.Time // by fingerprint, when a worker for each last asked
	PausedMonitors []string             // accounts
}

func (s *Status) readTemporal(ctx context.Context, temporal *starter.Starter) error {
	backlog, err := readWorkflows(ctx, temporal, s.At)
	if err != nil {
		return err
	}
	var workers Workers
	if workers.PolledAt, workers.Mirrors, err = temporal.Polls(ctx, enums.TASK_QUEUE_TYPE_WORKFLOW); err != nil {
		return fmt.Errorf("look for workers: %w", err)
	}
	schedules, err := temporal.Schedules(ctx) // describing each one would cost a query of its workflow
	if err != nil {
		return err
	}
	for id, paused := range schedules {
		if account, _ := starter.ScheduleAccount(id); paused && id == workflows.MonitorID(account) {
			workers.PausedMonitors = append(workers.PausedMonitors, account)
		}
	}
	s.Workflows, s.Workers = &backlog, &workers
	return nil
}
