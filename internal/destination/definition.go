package destination

import (
	"time"

	"joorsync/internal/catalog"
)

// Definition says what a destination is sent, and how. Parse fills in every default.
type Definition struct {
	URL         string   // empty if it is given apart from the definition
	Accounts    []string // nil for those that exist when it is added
	AllAccounts bool     // also those that are added later
	StartNow    bool     // it is not sent the catalog first
	EveryChange bool
	Parts       catalog.Parts // whose updates it is sent
	Batch       int           // the most changes in one call of Requests; 1 unless the definition has batch

	Interval    time.Duration // the least time from one request to the next; 0 for no limit
	Concurrency int
	Timeout     time.Duration
}
