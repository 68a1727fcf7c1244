package catalog

import "time"

// A product's fields are maxima, which no change can lower. This file lowers the
// ones that turn out to have been set too high, by folding its deliveries afresh.

// Refold is a product folded from some of its deliveries, starting from nothing.
type Refold struct {
	product Product
	Content [NumParts][]byte
}

// Add folds in one more change, in any order.
func (r *Refold) Add(c Change) {
	_, replaced := r.product.Apply(c)
	for part := range replaced.All() {
		r.Content[part] = c.Content[part].JSON
	}
}

// RivalsSince is the first arrival that could outrank c, if c had not outranked it before it was backdated.
func (c Change) RivalsSince() time.Time {
	if IsFarAhead(c.Version, c.ArrivedAt) {
		return c.ArrivedAt.Add(-MaxAhead)
	}
	return c.ArrivedAt
}

// Backdate is for a change that was applied as late, when a copy of it proves to
// have arrived earlier. again holds that copy and all since its RivalsSince. It
// returns the parts whose stored content must become again's.
func (p *Product) Backdate(late Change, rebuilt *Refold) (replaced Parts) {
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

// Thaw is for a product that was stored with a version far ahead, which kept out
// all that came after. again holds its deliveries. The result is as for Backdate.
func (p *Product) Thaw(now time.Time, rebuilt *Refold) (replaced Parts) {
	before := *p
	for part := range NumParts {
		stored := &p.Parts[part]
		if IsFarAhead(stored.RowVersion, now) {
			stored.RowVersion = time.Time{}
		}
		if stored.Version.After(now) && IsFarAhead(stored.Version, stored.ArrivedAt) {
			if stored.Version = stored.ArrivedAt; rebuilt.product.Parts[part].compare(stored) > 0 {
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

// adoptPart gives a part the content that won the refold, and returns the part if that is other content.
func (p *Product) adoptPart(part Part, rebuilt *Refold) (replaced Parts) {
	stored, correct := &p.Parts[part], rebuilt.product.Parts[part]
	if correct.Hash != stored.Hash {
		replaced = Only(part)
	}
	correct.NamedAt, correct.RowVersion = stored.NamedAt, stored.RowVersion
	*stored = correct
	return replaced
}
