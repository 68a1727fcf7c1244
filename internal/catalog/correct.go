package catalog

import "time"

// A product's fields are maxima, so no change can lower them. When one turns out to be
// too high, the functions here correct it from a product rebuilt from its deliveries.

// Rebuilt is a product that is rebuilt, starting empty, from some of its deliveries.
type Rebuilt struct {
	product Product
	Content [NumParts][]byte
}

// Add applies one more change. The order does not matter.
func (r *Rebuilt) Add(c Change) {
	_, replaced := r.product.Apply(c)
	for part := range replaced.All() {
		r.Content[part] = c.Content[part].JSON
	}
}

// ContentOf returns the content of some parts, and nil for the others.
func (r *Rebuilt) ContentOf(parts Parts) (content [NumParts][]byte) {
	for part := range parts.All() {
		content[part] = r.Content[part]
	}
	return content
}

// RebuildFrom is the earliest arrival of a change that may have lost to c before
// c was backdated, and may beat it now.
func (c Change) RebuildFrom() time.Time {
	if IsFarAhead(c.Version, c.ArrivedAt) {
		return c.ArrivedAt.Add(-MaxAhead)
	}
	return c.ArrivedAt
}

// Backdate corrects the product when a copy of the applied change late turns out to
// have arrived earlier. rebuilt must hold that copy and every change since its
// RebuildFrom. It returns the parts whose content must be stored from rebuilt.
func (p *Product) Backdate(late Change, rebuilt *Rebuilt) (replaced Parts) {
	late, correct := late.withPlausibleVersion(), &rebuilt.product
	if late.Kind == Deleted {
		if p.DeletedBy == late.Source && p.DeletedAt.Equal(late.ArrivedAt) {
			p.DeletedAt, p.DeletedBy = correct.DeletedAt, correct.DeletedBy
		}
		return 0
	}
	if p.AliveAt.Equal(late.aliveAt()) {
		p.AliveAt = correct.AliveAt
	}
	if p.Version.Equal(late.Version) {
		p.Version = correct.Version
	}
	for part := range late.Named.All() {
		stored := &p.Parts[part]
		if stored.Source == late.Source && stored.Version.Equal(late.Version) {
			replaced |= p.adoptPart(part, rebuilt)
		}
		if stored.NamedAt.Equal(late.ArrivedAt) {
			stored.NamedAt = correct.Parts[part].NamedAt
			if stored.FromExport {
				stored.NamedAt = Latest(stored.NamedAt, stored.ArrivedAt)
			}
		}
	}
	return replaced
}

// CorrectFutureVersions corrects a product that was stored with a version far in the future, which blocked
// every later change. rebuilt must hold its deliveries. The result is as for Backdate.
func (p *Product) CorrectFutureVersions(now time.Time, rebuilt *Rebuilt) (replaced Parts) {
	before := *p
	for part := range NumParts {
		stored := &p.Parts[part]
		if IsFarAhead(stored.RowVersion, now) {
			stored.RowVersion = time.Time{}
		}
		if stored.Version.After(now) && IsFarAhead(stored.Version, stored.ArrivedAt) {
			stored.Version = stored.ArrivedAt
			if rebuilt.product.Parts[part].compare(stored) > 0 {
				replaced |= p.adoptPart(part, rebuilt)
			}
		}
	}
	if *p != before || IsFarAhead(p.Version, now) {
		p.Version = Latest(rebuilt.product.Version, p.NewestPartVersion())
		p.DoubtAt = now
	}
	return replaced
}

// adoptPart gives a part the state that it has in rebuilt, and returns the part if its content changes.
func (p *Product) adoptPart(part Part, rebuilt *Rebuilt) (replaced Parts) {
	stored, correct := &p.Parts[part], rebuilt.product.Parts[part]
	if correct.Hash != stored.Hash {
		replaced = Only(part)
	}
	correct.NamedAt, correct.RowVersion = stored.NamedAt, stored.RowVersion
	*stored = correct
	return replaced
}
