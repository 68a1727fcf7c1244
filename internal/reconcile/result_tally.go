package reconcile

import (
	"cmp"
	"fmt"
	"slices"

	"joorsync/internal/catalog"
)

// Bounds on a Tally's lists, which keep a workflow's history small.
const (
	MaxBadRows      = 100
	maxIDs          = 20
	examplesPerKind = 3
	maxNotCarried   = 50
)

// Tally counts products by what a reconciliation did with them, or would do. One
// that is repaired in one part and has a discrepancy in another counts twice.
type Tally struct {
	Unchanged     int `json:"unchanged"`
	Repaired      int `json:"repaired"`
	Created       int `json:"created"`
	Outdated      int `json:"outdated"`
	Discrepancies int `json:"discrepancies"`
	Dismissed     int `json:"dismissed"`
	Bad           int `json:"bad"`

	Kinds map[Kind]int `json:"discrepancies_by_kind,omitempty"`

	// The first few products of each count.
	RepairedIDs    []string  `json:"repaired_ids,omitempty"`
	CreatedIDs     []string  `json:"created_ids,omitempty"`
	DiscrepancyIDs []string  `json:"discrepancy_ids,omitempty"`
	BadRows        []BadRow  `json:"bad_rows,omitempty"`
	Examples       []Example `json:"examples,omitempty"`
}

func (t Tally) String() string {
	return fmt.Sprintf("%d unchanged, %d repaired, %d created, %d with discrepancies, %d bad", t.Unchanged, t.Repaired, t.Created, t.Discrepancies, t.Bad)
}

// Count adds one product.
func (t *Tally) Count(c *Case, v *Verdict) {
	if c.Row != nil && c.Row.Fault != "" {
		t.CountBad(c.Row.Bad())
		return
	}
	count := func(n *int, ids *[]string) {
		*n++
		*ids = appendUpTo(*ids, maxIDs, c.ProductID)
	}
	repaired := len(v.Repairs) > 0 && !v.Created
	if repaired {
		count(&t.Repaired, &t.RepairedIDs)
		for _, r := range v.Repairs {
			t.addExample(repairKind, c.ProductID, r.Part, v.ourValue(c, r.Part), r.Theirs)
		}
	}
	open := false
	for _, d := range v.Open {
		if !d.Dismissed {
			open = true
			t.countKind(d.Kind, 1)
			if d.Ours == nil {
				d.Ours = v.ourValue(c, d.Part)
			}
			t.addExample(string(d.Kind), c.ProductID, d.Part, d.Ours, d.Theirs)
		}
	}
	if open {
		count(&t.Discrepancies, &t.DiscrepancyIDs)
	}
	switch {
	case v.Created:
		count(&t.Created, &t.CreatedIDs)
	case open: // counted above
	case len(v.Open) > 0: // all of them are dismissed
		t.Dismissed++
	case repaired: // counted above
	case v.Outdated:
		t.Outdated++
	case c.Row != nil:
		t.Unchanged++
	}
}

// ourValue is what an example shows of our side. For a whole product, that is its core.
func (v *Verdict) ourValue(c *Case, part catalog.Part) []byte {
	if part == catalog.WholeProduct {
		part = catalog.Core
	}
	switch {
	case !c.Product.Live():
		return nil
	case c.Product.ShownHash(part) == part.EmptyHash():
		return []byte(part.Empty())
	case v.ours[part] != nil:
		return v.ours[part]
	}
	return c.Ours[part]
}

// CountBad adds a row or product that cannot be applied.
func (t *Tally) CountBad(bad BadRow) {
	t.Bad++
	t.BadRows = appendUpTo(t.BadRows, MaxBadRows, bad)
}

// Add adds the counts of other products.
func (t *Tally) Add(more Tally) {
	t.Unchanged += more.Unchanged
	t.Repaired += more.Repaired
	t.Created += more.Created
	t.Outdated += more.Outdated
	t.Discrepancies += more.Discrepancies
	t.Dismissed += more.Dismissed
	t.Bad += more.Bad
	for _, kind := range Kinds {
		t.countKind(kind, more.Kinds[kind])
	}
	t.RepairedIDs = appendUpTo(t.RepairedIDs, maxIDs, more.RepairedIDs...)
	t.CreatedIDs = appendUpTo(t.CreatedIDs, maxIDs, more.CreatedIDs...)
	t.DiscrepancyIDs = appendUpTo(t.DiscrepancyIDs, maxIDs, more.DiscrepancyIDs...)
	t.BadRows = appendUpTo(t.BadRows, MaxBadRows, more.BadRows...)
	slices.SortStableFunc(t.BadRows, func(a, b BadRow) int { return cmp.Or(a.Page-b.Page, a.Position-b.Position) })
	for _, example := range more.Examples {
		if t.hasRoomFor(example.Kind) {
			t.Examples = append(t.Examples, example)
		}
	}
}

func (t *Tally) countKind(kind Kind, n int) {
	if n == 0 {
		return
	}
	if t.Kinds == nil {
		t.Kinds = map[Kind]int{}
	}
	t.Kinds[kind] += n
}

func (t *Tally) addExample(kind, productID string, part catalog.Part, ours, theirs []byte) {
	if t.hasRoomFor(kind) {
		t.Examples = append(t.Examples, NewExample(kind, productID, part.Subject(), ours, theirs))
	}
}

func (t *Tally) hasRoomFor(kind string) bool {
	shown := 0
	for _, example := range t.Examples {
		if example.Kind == kind {
			shown++
		}
	}
	return shown < examplesPerKind
}

func appendUpTo[T any](list []T, limit int, more ...T) []T {
	return append(list, more[:min(len(more), limit-len(list))]...)
}
