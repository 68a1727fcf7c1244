package reconcile

import "joorsync/internal/catalog"

// Plan is what comparing found, before anything was written.
type Plan struct {
	Products int `json:"products"` // that were compared
	Due      int `json:"due"`      // of them, those that need a write

	ToWrite Tally `json:"to_write"` // the products that need a write
	NoWrite Tally `json:"no_write"` // those that need nothing

	Trust      Trust    `json:"agreement_with_webhooks,omitempty"`
	NotCarried []string `json:"not_carried,omitempty"` // fields that we have, and no row has
}

// Count adds one product, and reports whether it needs a write.
func (p *Plan) Count(c *Case, v *Verdict) (due bool) {
	if due = v.Product != c.Product || len(v.Open)+len(v.Close) > 0; due {
		p.Due++
		p.ToWrite.Count(c, v)
	} else {
		p.NoWrite.Count(c, v)
	}
	p.addFindings(v.trust, v.notCarried)
	return due
}

// Total counts all the products.
func (p *Plan) Total() (t Tally) {
	t.Add(p.ToWrite)
	t.Add(p.NoWrite)
	return t
}

// Add adds the plan for other products.
func (p *Plan) Add(more Plan) {
	p.Products, p.Due = p.Products+more.Products, p.Due+more.Due
	p.ToWrite.Add(more.ToWrite)
	p.NoWrite.Add(more.NoWrite)
	p.addFindings(more.Trust, more.NotCarried)
}

func (p *Plan) addFindings(trust Trust, notCarried []string) {
	for part := range catalog.NumParts {
		if agreement, counted := trust[part.String()]; counted {
			p.Trust.add(part.String(), agreement)
		}
	}
	if len(notCarried) > 0 {
		p.NotCarried = sortedUnion(p.NotCarried, notCarried, maxNotCarried)
	}
}

// Written counts what the apply step did with the products that needed a write.
type Written struct {
	Products int `json:"products"`
	Tally
}

// Add adds what was written of other products.
func (w *Written) Add(more Written) {
	w.Products += more.Products
	w.Tally.Add(more.Tally)
}
