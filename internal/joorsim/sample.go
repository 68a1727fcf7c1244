package joorsim

import (
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
)

// Change is a delivery as a receiver understands it.
type Change struct {
	Fingerprint                  // of the product that it carries; zero for a delete
	Named       [len(Parts)]bool // the parts that it replaces
}

var partSections = [len(Parts)]Section{Core, Images, SKUs, SKUs, Collections}

// Change reads the body of a delivery that a Catalog made.
func (d Delivery) Change() Change {
	var b body
	if err := json.Unmarshal(d.Body, &b); err != nil {
		panic(err)
	}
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
