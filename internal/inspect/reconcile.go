package inspect

import (
	"context"

	"joorsync/internal/reconcile"
	"joorsync/internal/store/mirror"
)

// Progress tells how far a reconciliation's workflow is. It is empty if the mirror cannot be read.
func Progress(ctx context.Context, mirror *mirror.Store, account, workflowID string) reconcile.Progress {
	open, err := mirror.Runs.Open(ctx, account)
	switch {
	case err != nil:
		return reconcile.Progress{}
	case open == nil:
		return reconcile.Progress{Step: "Waiting for a worker"}
	case open.WorkflowID != workflowID:
		return reconcile.Progress{Step: "Waiting for " + open.WorkflowID + " to end"}
	}
	return open.Progress
}
