package products

import (
	"joorsync/internal/catalog"
	"joorsync/internal/store/history"
)

// Locked is a product in a Tx. Changes to it are stored at the commit. Whatever
// readers can see must be changed with Apply or Set, which keep its history.
type Locked struct {
	catalog.Product
	Before catalog.Product // as it was when it was locked

	exists    bool
	revision  int64                    // of its row
	content   [catalog.NumParts][]byte // nil where the stored content stays
	revisions []history.Revision
	recorded  catalog.Product // as its history has it
}

// Apply applies a change, and keeps the content of the parts that it replaces.
func (p *Locked) Apply(c catalog.Change) catalog.Result {
	next := p.Product
	result, replaced := next.Apply(c)
	var content [catalog.NumParts][]byte
	for part := range replaced.All() {
		content[part] = c.Content[part].JSON
	}
	p.Set(next, content, c.Origin())
	return result
}

// Set gives the product its next state. content is nil for each part that keeps what it has.
func (p *Locked) Set(next catalog.Product, content [catalog.NumParts][]byte, source catalog.Source) {
	if revision, visible := history.Between(&p.recorded, &next, p.content, source); visible {
		p.revisions = append(p.revisions, revision)
	}
	p.Product, p.recorded = next, next
	for part, value := range content {
		if value != nil {
			p.content[part] = value
		}
	}
}

// bypassedHistory reports whether something other than Set has changed what readers see.
func (p *Locked) bypassedHistory() bool {
	_, visible := history.Between(&p.recorded, &p.Product, p.content, catalog.Source{})
	return visible
}
