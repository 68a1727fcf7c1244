package purge

import (
	"context"
	"slices"
	"time"

	"joorsync/internal/starter"
)

// askAgainAfter spares Temporal a request in every pass for a run that it is about to delete.
// It deletes a run no sooner than half a minute or so after that run has closed.
const askAgainAfter = 15 * time.Second

// workflows is what a purge knows of the account's runs.
type workflows struct {
	runs  *starter.AccountRuns
	asked map[string]time.Time // by run ID, when Temporal last agreed to delete it
}

// deleteWorkflows deletes the account's schedules and runs, and counts the runs that Temporal still has.
func (p *Purge) deleteWorkflows(ctx context.Context) (left int, _ error) {
	if err := p.Temporal.DeleteSchedules(ctx, p.Account); err != nil {
		return 0, err
	}
	listed, err := p.workflows.runs.List(ctx)
	if err != nil {
		return 0, err
	}
	due := slices.DeleteFunc(slices.Clone(listed), func(run starter.AccountRun) bool {
		return time.Since(p.workflows.asked[run.RunID]) < askAgainAfter
	})
	left = len(listed) - len(due)
	deleted := p.step(ctx, "Deleting workflows", len(due))
	for runs := range slices.Chunk(due, 100) {
		if err := p.eraseFilesOf(ctx, runs); err != nil {
			return 0, err
		}
		pending, err := p.Temporal.DeleteRuns(ctx, runs)
		if err != nil {
			return 0, err
		}
		for _, run := range pending {
			p.workflows.asked[run.RunID] = time.Now()
		}
		left += len(pending)
		if err := deleted(len(runs)); err != nil {
			return 0, err
		}
	}
	return left, nil
}

// eraseFilesOf must come before the runs are deleted. Until a reconciliation
// has begun, only its input says which account a staged file belongs to.
func (p *Purge) eraseFilesOf(ctx context.Context, runs []starter.AccountRun) error {
	for _, run := range runs {
		if run.FileID == "" {
			continue
		}
		if err := p.Mirror.EraseStagedFile(ctx, run.FileID); err != nil {
			return err
		}
	}
	return nil
}
