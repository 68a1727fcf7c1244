package starter

import (
	"context"

	"go.temporal.io/sdk/client"

	"joorsync/activities"
	"joorsync/internal/catalog"
	"joorsync/workflows"
)

// StartDrain starts DrainInbox, or returns its open run.
func (s *Starter) StartDrain(ctx context.Context) (client.WorkflowRun, error) {
	return s.startOrJoin(ctx, "drain", "Work off the inbox", workflows.DrainInbox)
}

// StartStored starts the workflow of a delivery that the drain has applied, unless it has one.
func (s *Starter) StartStored(ctx context.Context, d activities.Delivery, label catalog.Label) error {
	options := client.StartWorkflowOptions{Memo: map[string]any{workflows.DrainMemo: "DrainInbox"}}
	_, err := s.startOnce(ctx, d, label, options, func(first activities.Delivery) bool { return first.ID == d.ID }, "stored")
	return err
}

// IsFromDrain reports whether StartStored started a run.
func IsFromDrain(run Run) bool { return run.GetMemo().GetFields()[workflows.DrainMemo] != nil }
