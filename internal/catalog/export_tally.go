package catalog

// Marks is what a reconciliation has noted about one product. Marks only add
// up, so reading a row twice does not count it twice.
type Marks int32

// The marks. Those of MarkLacks follow.
const (
	MarkSeen      Marks = 1 << iota // the export has a row for it
	MarkBad                         // which cannot be applied
	MarkCreated                     // the row added it to the mirror
	MarkRepaired                    // the row changed it
	MarkOutdated                    // the mirror has something newer than the row
	MarkBuried                      // it is deleted, and the row alone cannot bring it back
	MarkDisputed                    // it has an open discrepancy
	MarkDismissed                   // it has a dismissed one

	lacksShift = iota
)

// MarkLacks notes the parts that hold content and whose keys the row lacks.
func MarkLacks(parts Parts) Marks { return Marks(parts) << lacksShift }

// Lacks is the inverse of MarkLacks.
func (m Marks) Lacks() Parts { return Parts(m >> lacksShift) }

// Tally counts products by what a reconciliation did with them. One that is
// repaired in one part and disputed in another counts twice.
type Tally struct {
	Unchanged     int `json:"unchanged"`
	Repaired      int `json:"repaired"`
	Created       int `json:"created"`
	Outdated      int `json:"outdated"`
	Discrepancies int `json:"discrepancies"`
	Dismissed     int `json:"dismissed"`

	// A few of the IDs behind each count.
	RepairedIDs    []string `json:"repaired_ids,omitempty"`
	CreatedIDs     []string `json:"created_ids,omitempty"`
	DiscrepancyIDs []string `json:"discrepancy_ids,omitempty"`
}

// MaxExamples bounds each list of IDs in a Tally.
const MaxExamples = 20

// Add counts n products that have the same marks.
func (t *Tally) Add(marks Marks, n int, examples []string) {
	add := func(count *int, ids *[]string) {
		*count += n
		*ids = append(*ids, examples[:min(len(examples), MaxExamples-len(*ids))]...)
	}
	if marks&MarkRepaired != 0 {
		add(&t.Repaired, &t.RepairedIDs)
	}
	switch {
	case marks&MarkCreated != 0:
		add(&t.Created, &t.CreatedIDs)
	case marks&MarkDisputed != 0:
		add(&t.Discrepancies, &t.DiscrepancyIDs)
	case marks&MarkDismissed != 0:
		t.Dismissed += n
	case marks&(MarkRepaired|MarkBad) != 0:
	case marks&MarkOutdated != 0:
		t.Outdated += n
	default:
		t.Unchanged += n
	}
}
