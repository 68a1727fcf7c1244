package activities

import (
	"context"

	"joorsync/internal/catalog"
)

// Temporal is what activities ask of Temporal itself. Package starter provides it.
type Temporal interface {
	// StartStored starts the workflow of a delivery whose body PostgreSQL holds, unless it has one.
	StartStored(ctx context.Context, d Delivery, label catalog.Label) error
	// EachWaiting reads the deliveries whose workflows are open.
	EachWaiting(ctx context.Context, do func([]catalog.Delivery) error) error
	IsOpen(ctx context.Context, workflowID, runID string) (bool, error)
	IsPaused(ctx context.Context, scheduleID string) (bool, error)
}
