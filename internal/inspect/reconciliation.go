package inspect

import (
	"context"
	"time"

	"joorsync/internal/store"
)

// Reconciliation says how far an account's mirror has been checked against JOOR.
type Reconciliation struct {
	Running       bool       `json:"running"`
	Last          *Run       `json:"last"`           // of the whole catalog; nil if none has ended
	CompleteAt    *time.Time `json:"complete_at"`    // when the last complete one began
	ResyncPending bool       `json:"resync_pending"` // deliveries may have been lost since then

	// What the last full run that compared JOOR's export found.
	Untrusted  []string `json:"untrusted,omitempty"`
	NotCarried []string `json:"not_carried,omitempty"`
}

// Run is a reconciliation that has ended.
type Run struct {
	WorkflowID string    `json:"workflow_id"`
	EndedAt    time.Time `json:"ended_at"`
	Ending     string    `json:"ending"`
	Failure    string    `json:"failure"`
	Read       int       `json:"read"`
	Repaired   int       `json:"repaired"`
	Created    int       `json:"created"`
	Bad        int       `json:"bad"`
}

// ReadReconciliation counts runs from a file only for an account without the
// export, which has no other way to reconcile.
func ReadReconciliation(ctx context.Context, mirror *store.Store, subscription store.Subscription, account string, hasExport bool) (Reconciliation, error) {
	lastRuns := mirror.LastRunsWithFiles
	if hasExport {
		lastRuns = mirror.LastRuns
	}
	runs, err := lastRuns(ctx, account)
	if err != nil {
		return Reconciliation{}, err
	}

	r := Reconciliation{Running: runs.Running != nil, ResyncPending: runs.LeaveUncovered(subscription)}
	if last := runs.Full; last != nil {
		r.Last = &Run{
			WorkflowID: last.WorkflowID, EndedAt: *last.EndedAt, Ending: string(last.Ending), Failure: last.Failure,
			Read: last.Read, Repaired: last.Tally.Repaired, Created: last.Tally.Created, Bad: last.Tally.Bad,
		}
	}
	if runs.Complete != nil {
		r.CompleteAt = &runs.Complete.BeganAt
	}
	findings, err := mirror.LastFindings(ctx, account)
	r.Untrusted, r.NotCarried = findings.Untrusted, findings.NotCarried
	return r, err
}
