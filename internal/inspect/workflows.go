package inspect

import (
	"context"
	"time"

	"go.temporal.io/sdk/client"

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

// readWorkflows counts, since Temporal cannot sort workflows by age on every database.
func readWorkflows(ctx context.Context, temporal client.Client, now time.Time) (w Workflows, err error) {
	if w.Open, err = workflows.CountRuns(ctx, temporal, workflows.Open); err != nil || w.Open == 0 {
		return w, err
	}
	due := now.Add(-OverdueAfter).UTC().Format(time.RFC3339)
	w.Overdue, err = workflows.CountRuns(ctx, temporal, workflows.Open+` AND StartTime < '`+due+`'`)
	return w, err
}
