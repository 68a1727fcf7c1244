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
func (p *Product) Backdate(late Change, again *Refold) (replaced Parts) {
	late, right := late.credible(), &again.product
	if late.Kind == Deleted {
		if p.DeletedBy == late.Source && p.DeletedAt.Equal(late.ArrivedAt) {
			p.DeletedAt, p.DeletedBy = right.DeletedAt, right.DeletedBy
		}
		return 0
	}
	if p.AliveAt.Equal(late.proofOfLife()) {
		p.AliveAt = right.AliveAt
	}
	if p.Version.Equal(late.Version) {
		p.Version = right.Version
	}
	for part := range late.Named.All() {
		held := &p.Parts[part]
		if held.Source == late.Source && held.Version.Equal(late.Version) {
			replaced |= p.take(part, again)
		}
		if held.NamedAt.Equal(late.ArrivedAt) {
			held.NamedAt = right.Parts[part].NamedAt
			if held.FromExport {
				held.NamedAt = Latest(held.NamedAt, held.ArrivedAt)
			}
		}
	}
	return replaced
}

// Thaw is for a product that was stored with a version far ahead, which kept out
// all that came after. again holds its deliveries. The result is as for Backdate.
func (p *Product) Thaw(now time.Time, again *Refold) (replaced Parts) {
	before := *p
	for part := range NumParts {
		held := &p.Parts[part]
		if IsFarAhead(held.RowVersion, now) {
			held.RowVersion = time.Time{}
		}
		if held.Version.After(now) && IsFarAhead(held.Version, held.ArrivedAt) {
			if held.Version = held.ArrivedAt; again.product.Parts[part].compare(held) > 0 {
				replaced |= p.take(part, again)
			}
		}
	}
	if *p != before || IsFarAhead(p.Version, now) {
		p.Version, p.DoubtAt = again.product.Version, now
		for _, held := range p.Parts {
			p.Version = Latest(p.Version, held.Version)
		}
	}
	return replaced
}

// take gives a part the content that won the refold, and returns the part if that is other content.
func (p *Product) take(part Part, again *Refold) (replaced Parts) {
	held, right := &p.Parts[part], again.product.Parts[part]
	if right.Hash != held.Hash {
		replaced = replaced.With(part)
	}
	right.NamedAt, right.RowVersion = held.NamedAt, held.RowVersion
	*held = right
	return replaced
}
