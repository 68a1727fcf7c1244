package status

import (
	"context"
	"fmt"
	"time"

	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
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
	const open = `WorkflowType = 'ApplyDelivery' AND ExecutionStatus = 'Running'`
	if w.Open, err = count(ctx, temporal, open); err != nil || w.Open == 0 {
		return w, err
	}
	due := now.Add(-OverdueAfter).UTC().Format(time.RFC3339)
	w.Overdue, err = count(ctx, temporal, open+` AND StartTime < '`+due+`'`)
	return w, err
}

func count(ctx context.Context, temporal client.Client, query string) (int64, error) {
	reply, err := temporal.CountWorkflow(ctx, &workflowservice.CountWorkflowExecutionsRequest{Query: query})
	if err != nil {
		return 0, fmt.Errorf("count open workflows: %w", err)
	}
	return reply.GetCount(), nil
}
