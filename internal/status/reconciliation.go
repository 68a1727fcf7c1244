package status

import (
	"time"

	"joorsync/internal/joor"
	"joorsync/internal/store"
)

// Reconciliation says how far an account's mirror has been checked against JOOR.
type Reconciliation struct {
	Running       bool       `json:"running"`
	Last          *Run       `json:"last"`           // of the whole catalog; nil if none has ended
	CompleteAt    *time.Time `json:"complete_at"`    // when the last complete one began
	ResyncPending bool       `json:"resync_pending"` // deliveries may have been lost since then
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
}

func reconciliationOf(runs store.LastRuns, subscription store.Subscription, hasExport bool) Reconciliation {
	last := runs.Full
	// A saved export is the only way to reconcile an account without JOOR's.
	if file := runs.Latest; !hasExport && file != nil && file.FileID != "" && file.ProductIDs == nil {
		last = file
		if file.Failure == "" && file.Ending == string(joor.EndComplete) {
			runs.Complete = file
		}
	}

	r := Reconciliation{Running: runs.Running != nil, ResyncPending: runs.LeaveUncovered(subscription)}
	if last != nil {
		r.Last = &Run{
			WorkflowID: last.WorkflowID, EndedAt: *last.EndedAt, Ending: last.Ending, Failure: last.Failure,
			Read: last.Read, Repaired: last.Tally.Repaired, Created: last.Tally.Created,
		}
	}
	if runs.Complete != nil {
		r.CompleteAt = &runs.Complete.BeganAt
	}
	return r
}
