package reconcile

import (
	"fmt"
	"time"
)

// Result is what a run did, or in a dry run would have done.
type Result struct {
	Account  string    `json:"account"`
	DryRun   bool      `json:"dry_run"`
	BeganAt  time.Time `json:"began_at"`
	Ending   Ending    `json:"ending"`
	Evidence []string  `json:"evidence,omitempty"` // for the ending
	Pages    int       `json:"pages"`
	Read     int       `json:"read"`
	Tally
	NotCarried     []string `json:"not_carried,omitempty"`
	Untrusted      []string `json:"untrusted,omitempty"`
	AbsenceChecked bool     `json:"absence_checked"`
	Notes          []string `json:"notes,omitempty"`
	Error          string   `json:"error,omitempty"`
}

// Headline gives the counts in one line.
func (r Result) Headline() string {
	return fmt.Sprintf("%d read, %s; export %s", r.Read, r.Tally, r.Ending)
}
