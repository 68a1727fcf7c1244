package starter

import (
	"context"

	"go.temporal.io/sdk/client"

	"joorsync/workflows"
)

// WakePublish starts a destination's Publish, or tells its open run that a product is due.
func (s *Starter) WakePublish(ctx context.Context, destination string) error {
	_, err := s.Client.SignalWithStartWorkflow(ctx, workflows.PublishID(destination), workflows.WakeSignal, nil, client.StartWorkflowOptions{
		TaskQueue:     workflows.PublishQueue,
		StaticSummary: workflows.Markdown("Send changes to " + destination),
	}, workflows.Publish, workflows.PublishInput{Destination: destination})
	return err
}
