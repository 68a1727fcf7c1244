package joorsim

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// Change is a delivery as a receiver understands it.
type Change struct {
	Fingerprint                  // of the product that it carries; zero for a delete
	Named       [len(Parts)]bool // the parts that it replaces
}

var partSections = [len(Parts)]Section{Core, Images, SKUs, SKUs, Collections}

// Change reads the body of a delivery that a Catalog made.
func (d Delivery) Change() Change {
	b := decode[webhookBody](d.Body)
	var change Change
	if b.Data.Product != nil {
		change.Fingerprint = b.Data.Product.fingerprint()
	}
	for i, section := range partSections {
		change.Named[i] = slices.Contains(b.Changes, section)
	}
	return change
}

// BySampleRule returns what a receiver holds after the accepted attempts if it
// starts from the given products and follows JOOR's sample code: drop repeats,
// keep one version for each product, discard what is strictly older.
func BySampleRule(start Snapshot, attempts []Attempt) Snapshot {
	held := maps.Collect(maps.All(start))
	seen := map[string]bool{}
	for _, a := range attempts {
		if !a.Accepted() || seen[a.ID] {
			continue
		}
		seen[a.ID] = true
		if a.Event == Deleted {
			delete(held, a.ProductID)
			continue
		}
		change, product := a.Change(), held[a.ProductID]
		if change.Version < product.Version {
			continue
		}
		product.Version = change.Version
		for i, named := range change.Named {
			if named {
				product.Parts[i] = change.Parts[i]
			}
		}
		held[a.ProductID] = product
	}
	return held
}

// Arrival is a delivery and the stamp that the receiver gave it.
type Arrival struct {
	Delivery
	At time.Time
}

// ByMirrorRule returns what joorsync should hold after the arrivals, starting from nothing and
// with no re-walk. It implements the apply rule independently, as one pass in order of arrival;
// joorsync itself applies deliveries in any order.
func ByMirrorRule(arrivals []Arrival) Snapshot {
	type product struct {
		Fingerprint
		versions  [len(Parts)]int64
		shown     [len(Parts)]bool
		live      bool
		deletedAt int64
	}
	products := map[string]*product{}
	for _, a := range slices.SortedFunc(slices.Values(arrivals), func(a, b Arrival) int { return a.At.Compare(b.At) }) {
		p := cmp.Or(products[a.ProductID], &product{})
		products[a.ProductID] = p
		if a.Event == Deleted {
			p.live, p.deletedAt, p.shown = false, a.At.UnixMicro(), [len(Parts)]bool{}
			continue
		}
		change := a.Change()
		p.live = p.live || a.Event == Created || change.Version > p.deletedAt
		p.Version = max(p.Version, change.Version)
		for i, named := range change.Named {
			p.shown[i] = p.shown[i] || named
			if named && change.Version >= p.versions[i] {
				p.Parts[i], p.versions[i] = change.Parts[i], change.Version
			}
		}
	}

	snapshot := Snapshot{}
	for id, p := range products {
		for i, shown := range p.shown {
			if !shown {
				p.Parts[i] = emptyParts[i]
			}
		}
		if p.live {
			snapshot[id] = p.Fingerprint
		}
	}
	return snapshot
}

var emptyParts = [len(Parts)]uint64{hash([]byte("{}")), emptyList, emptyList, emptyList, emptyList}
