package catalog

import "time"

// Export is one reading of JOOR's bulk export, which judges products against it.
type Export struct {
	Source  string    // the ID of the workflow that reads it
	BeganAt time.Time // an arrival stamp, taken before the first row was asked for

	// File marks a saved export. Nothing says when that was made, but for the
	// versions in it, so it gets no credit for being read now.
	File bool
}

// Verdict is what an export has to say about one product.
type Verdict struct {
	Marks    Marks
	Change   *Change // what to apply, if anything
	Repaired Parts   // what Change mends; Whole if it brings a deleted product back
	Disputes []Dispute

	// Settles is where earlier discrepancies end, unless Disputes renews them.
	Settles Parts
	Version time.Time // of the row, if there is one
}

// Judge compares a row with the product that the mirror holds. The row counts
// as an update that arrived when the export began, but whatever it would
// destroy or roll back is disputed and not applied.
func (x Export) Judge(p *Product, row Event) Verdict {
	v := Verdict{Marks: MarkSeen, Settles: everything, Version: row.Version}
	switch {
	case p.Live():
		x.judgeParts(p, row, &v)
	case p.DeletedAt.IsZero():
		v.Marks |= MarkCreated
		v.Change = x.change(row, row.Named)
	case !p.DeletedAt.Before(x.BeganAt):
		v.Marks |= MarkOutdated
	// A version that we saw before the delete proves no return, even if JOOR's
	// clock puts it later.
	case row.Version.After(p.DeletedAt) && row.Version.After(p.Version):
		v.Marks |= MarkCreated
		v.Change, v.Repaired = x.change(row, row.Named), Parts(0).With(Whole)
	default:
		v.Marks |= MarkBuried
		v.Disputes = []Dispute{p.dispute(DisputeDeleted, Whole, row.Version, row.AsRow())}
	}
	return v
}

func (x Export) judgeParts(p *Product, row Event, v *Verdict) {
	var take Parts
	for part := range NumParts {
		held, theirs := p.Parts[part], row.Content[part]
		age := row.Version.Compare(held.Version)
		var kind DisputeKind
		switch {
		case !row.Named.Has(part):
			if age >= 0 && x.couldLack(p, part) { // JudgeKeys decides, once all rows are known
				v.Marks |= MarkLacks(Parts(0).With(part))
				v.Settles &^= Parts(0).With(part)
			}
		case theirs.Hash == p.ShownHash(part):
			if age > 0 { // the version alone keeps out a late webhook from in between
				take = take.With(part)
			}
		case age < 0 && x.File, age <= 0 && !held.ArrivedAt.Before(x.BeganAt):
			v.Marks |= MarkOutdated
		case age < 0:
			kind = DisputeOlder
		case age == 0 && x.File:
			kind = DisputeTie
		case theirs.Hash == part.EmptyHash():
			kind = DisputeEmptied
		default:
			take = take.With(part)
		}
		if kind != "" {
			v.Disputes = append(v.Disputes, p.dispute(kind, part, row.Version, theirs.JSON))
		}
	}
	if take == 0 && !row.Version.After(p.Version) {
		return
	}
	v.Change = x.change(row, take)
	after := *p
	after.Apply(*v.Change)
	if v.Repaired = after.Diff(p); v.Repaired != 0 {
		v.Marks |= MarkRepaired
	}
}

// change stamps a row. A file's row may be as old as its own version, so that
// is its arrival: it then loses a tie to any webhook, and outranks no later delete.
func (x Export) change(row Event, parts Parts) *Change {
	row.Named = parts
	c := Change{Event: row, ArrivedAt: x.BeganAt, Source: x.Source, FromExport: true}
	if x.File && row.Version.Before(x.BeganAt) {
		c.ArrivedAt = Arrival(row.Version)
	}
	return &c
}

// couldLack reports whether a row without the part's key would be news.
func (x Export) couldLack(p *Product, part Part) bool {
	return p.ShownHash(part) != part.EmptyHash() && p.Parts[part].ArrivedAt.Before(x.BeganAt)
}

// JudgeKeys is for a product whose row lacked the keys of some parts. That
// means something only where other rows have the key.
func (x Export) JudgeKeys(p *Product, lacked, othersHave Parts) Verdict {
	v := Verdict{Settles: lacked}
	for part := range (lacked & othersHave).All() {
		if p.Live() && x.couldLack(p, part) {
			v.Disputes = append(v.Disputes, p.dispute(DisputeMissingKey, part, p.Parts[part].Version, nil))
		}
	}
	return v
}

// JudgeAbsence is for a product that a complete export lacks. newest is the
// greatest version in the export, which is all that dates a file.
func (x Export) JudgeAbsence(p *Product, newest time.Time) Verdict {
	switch {
	case !p.Live():
		return Verdict{Settles: everything}
	case !p.asOf(Whole).Before(x.BeganAt), x.File && p.Version.After(newest):
		return Verdict{}
	}
	return Verdict{Settles: everything, Disputes: []Dispute{p.dispute(DisputeMissing, Whole, p.Version, nil)}}
}

// DoubtOverlooked is for a product that a delayed webhook has just made live.
// If it existed before a full export began, that export should have added it.
// It may be gone, by a delete whose loss the export was meant to cover.
func (x Export) DoubtOverlooked(p *Product) {
	if p.AliveAt.Before(x.BeganAt) {
		p.DoubtAt = latest(p.DoubtAt, x.BeganAt)
	}
}

// ClearsDoubt reports whether the export is a look at JOOR that began after
// the product fell into doubt.
func (x Export) ClearsDoubt(p *Product) bool {
	return !x.File && !p.DoubtAt.IsZero() && p.DoubtAt.Before(x.BeganAt)
}
