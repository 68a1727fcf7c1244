package demo

import (
	"context"
	"fmt"

	"go.temporal.io/sdk/client"

	"joorsync/internal/starter"
	"joorsync/workflows"
)

// LiftPauses restarts the schedules that someone paused while trying an earlier
// demo. A pause outlasts a restart, and the story would wait for the monitor in vain.
func LiftPauses(ctx context.Context, temporal client.Client) error {
	for _, id := range []string{workflows.MonitorID(account), workflows.ReconcileID(account), starter.PruneSchedule().ID} {
		err := temporal.ScheduleClient().GetHandle(ctx, id).Unpause(ctx, client.ScheduleUnpauseOptions{Note: "The demo lifts any pause when it starts."})
		if err != nil && !starter.IsGone(err) {
			return fmt.Errorf("demo: lift any pause of %s: %w", id, err)
		}
	}
	return nil
}
