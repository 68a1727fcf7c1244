package reconcile

import (
	"cmp"
	"time"
)

// Run is the record of one reconciliation. Its workflow's history tells the rest.
type Run struct {
	ID          int64
	Account     string
	WorkflowID  string
	ExecutionID string   // Temporal's ID of the workflow run in which it began
	ProductIDs  []string // nil for the whole catalog
	FileID      string   // empty for JOOR's API
	DryRun      bool
	BeganAt     time.Time
	Progress    Progress
	Findings    Findings
	EndedAt     *time.Time // nil while it is open
	RunEnd
}

// ExportID names the run's staged export.
func (r *Run) ExportID() string { return cmp.Or(r.FileID, r.ExecutionID) }

// IsRewalk reports whether the run asks JOOR for some products only.
func (r *Run) IsRewalk() bool { return r.ProductIDs != nil && r.FileID == "" }

// Progress is what an open run is doing, for whoever waits for it.
type Progress struct {
	Step    string `json:"step"`
	Done    int    `json:"done"`
	Total   int    `json:"total,omitempty"`   // 0 if it is not known
	Waiting string `json:"waiting,omitempty"` // why the step's last try failed
}

// Findings is what a full run learnt about the export. Later runs rely on it.
type Findings struct {
	Untrusted  []string `json:"untrusted,omitempty"`   // names of parts
	NotCarried []string `json:"not_carried,omitempty"` // fields
	FromOne    bool     `json:"from_one,omitempty"`    // page 0 has no rows of its own
}

// RunEnd is how a run ended.
type RunEnd struct {
	Ending  Ending
	Failure string // why the run failed, if it did
	Tally   Tally
	Pages   int
	Read    int
}

// LastRuns holds an account's latest runs. A field is nil if there is no such run.
type LastRuns struct {
	Running *Run // open, and heard from in the last six minutes: it may wait five for credits

	// These have ended, and are not dry runs.
	Full     *Run // of the whole catalog, failed or not
	Complete *Run // of the whole catalog, with a complete export and no failure
	Rewalk   *Run // failed or not
}

// Doubts describes an account's products in doubt.
type Doubts struct {
	Count   int
	Oldest  time.Time // zero if there are none
	Untried bool      // the last re-walk did not cover them all
	IDs     []string  // those that it did not cover come first, and then the longest in doubt
}
