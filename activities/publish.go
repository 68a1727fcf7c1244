package activities

import (
	"context"

	"joorsync/internal/destination"
	"joorsync/internal/publish"
)

// Destinations sends to the destinations.
type Destinations struct{ Publisher *publish.Publisher }

// SendToDestination sends for a few seconds, and reports each product and what the receiver
// said. It fails only if the mirror does. Safe to call twice: a repeat has the same webhook-id.
func (a *Destinations) SendToDestination(ctx context.Context, name string) (destination.Report, error) {
	defer keepAlive(ctx)()
	return a.Publisher.Publish(ctx, name, func() bool { return stopping(ctx) })
}
