package activities

import (
	"context"
	"time"

	"joorsync/internal/store/history"
	"joorsync/internal/store/inbox"
	"joorsync/internal/store/mirror"
)

// Pruning removes old rows.
type Pruning struct {
	Mirror      *mirror.Store
	Inbox       *inbox.Store
	HistoryDays int
}

// Pruned counts the rows removed, by kind.
type Pruned struct {
	Bodies          int `json:"bodies"`
	LedgerRows      int `json:"ledger_rows"`
	Changes         int `json:"changes"`
	History         int `json:"history"` // changes that are no longer in joor.history
	InboxRows       int `json:"inbox_rows"`
	JOORErrors      int `json:"joor_errors"`     // joor.sync_errors, and JOOR's records of failed attempts
	Reconciliations int `json:"reconciliations"` // runs, repairs and staged files
}

// PruneOldRows prunes in short transactions, for a quarter of an hour at most.
// Safe to call twice.
func (a *Pruning) PruneOldRows(ctx context.Context) (pruned Pruned, _ error) {
	const batch = 1000
	defer keepAlive(ctx)()
	kinds := []struct {
		prune func(ctx context.Context, now time.Time, limit int) (int, error)
		count *int
	}{
		{a.Mirror.PruneBodies, &pruned.Bodies},
		{a.Mirror.PruneLedger, &pruned.LedgerRows},
		{a.Mirror.PruneChanges, &pruned.Changes},
		{a.pruneHistory, &pruned.History},
		{a.Mirror.PruneSyncErrors, &pruned.JOORErrors},
		{a.Mirror.PruneFailedDeliveries, &pruned.JOORErrors},
		{a.Mirror.PruneReconciliations, &pruned.Reconciliations},
		{a.Inbox.Prune, &pruned.InboxRows},
		{a.Inbox.PruneProcesses, &pruned.InboxRows},
	}
	now := time.Now()
	for more := true; more && time.Since(now) < 15*time.Minute && !stopping(ctx); {
		more = false
		for _, kind := range kinds {
			n, err := kind.prune(ctx, now, batch)
			if err != nil {
				return pruned, err
			}
			*kind.count += n
			more = more || n > 0
		}
	}
	return pruned, nil
}

func (a *Pruning) pruneHistory(ctx context.Context, now time.Time, limit int) (int, error) {
	return history.Prune(ctx, a.Mirror.DB, now.UTC().AddDate(0, 0, -a.HistoryDays), limit)
}
