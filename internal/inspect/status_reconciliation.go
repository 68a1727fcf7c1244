package inspect

import (
	"context"
	"time"

	"joorsync/internal/store/mirror"
	"joorsync/internal/store/runs"
	"joorsync/internal/subscription"
)

// Reconciliation says how far an account's mirror has been checked against JOOR.
type Reconciliation struct {
	Running       bool       `json:"running"`
	Last          *Run       `json:"last"`           // of the whole catalog; nil if none has ended
	CompleteAt    *time.Time `json:"complete_at"`    // when the last complete one began
	ResyncPending bool       `json:"resync_pending"` // deliveries may have been lost since then

	// Findings of the last full run against JOOR's export.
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

// readReconciliation counts runs from a file only for an account without the
// export, which has no other way to reconcile.
func readReconciliation(ctx context.Context, mirror *mirror.Store, sub subscription.Subscription, hasExport bool) (Reconciliation, error) {
	source := runs.WithFiles
	if hasExport {
		source = runs.WithoutFiles
	}
	runs, err := mirror.Runs.Last(ctx, sub.Account, source)
	if err != nil {
		return Reconciliation{}, err
	}

	r := Reconciliation{Running: runs.Running != nil, ResyncPending: sub.NeedsResync(runs)}
	if last := runs.Full; last != nil {
		r.Last = &Run{
			WorkflowID: last.WorkflowID, EndedAt: *last.EndedAt, Ending: string(last.Ending), Failure: last.Failure,
			Read: last.Read, Repaired: last.Tally.Repaired, Created: last.Tally.Created, Bad: last.Tally.Bad,
		}
	}
	if runs.Complete != nil {
		r.CompleteAt = &runs.Complete.BeganAt
	}
	findings, err := mirror.Runs.LastFindings(ctx, sub.Account)
	r.Untrusted, r.NotCarried = findings.Untrusted, findings.NotCarried
	return r, err
}
