package reconcile

import (
	"slices"
	"time"

	"joorsync/internal/catalog"
)

// Listing is what JOOR's live GET /products said of a product during the run.
type Listing int

// The listings.
const (
	NotAsked Listing = iota // or the answer was unreliable
	Listed
	Unlisted
)

// Case is one product as the mirror and the export have it.
type Case struct {
	ProductID string
	Product   catalog.Product          // zero if the mirror has never seen it
	Ours      [catalog.NumParts][]byte // the stored JSON of the parts that Export.Needs names
	Known     []Discrepancy            // recorded earlier, dismissed ones too
	Row       *Row                     // nil if the export has none
	Listing   Listing
	Unwritten bool // an earlier run could not write it
}

// Bad reports the product as bad, with the place of its row if it has one.
func (c *Case) Bad(reason string) BadRow {
	bad := BadRow{ProductID: c.ProductID, Reason: reason}
	if c.Row != nil {
		bad.Page, bad.Position = c.Row.Page, c.Row.Position
	}
	return bad
}

// Verdict is what an export does to one product.
type Verdict struct {
	Product catalog.Product          // as it is afterwards
	Content [catalog.NumParts][]byte // to store; nil where the stored content stays
	Repairs []Repair
	Open    []Discrepancy  // new ones, and known ones that still stand
	Close   []catalog.Part // the parts whose known discrepancies have ended

	Created  bool // it was not live before
	Outdated bool // the mirror has something newer than the row
	Compared bool // it was compared with JOOR's current state, which clears its doubt

	trust      Trust
	notCarried []string
	ours       [catalog.NumParts][]byte // canonical
}

// Repair is a value that a verdict replaces.
type Repair struct {
	Part   catalog.Part // WholeProduct for a delete or a return
	Theirs []byte
}

// Needs returns the parts whose stored content Judge has to see. For most
// products there are none, since the hashes are enough.
func (x Export) Needs(c *Case) catalog.Parts {
	return catalog.PartsWhere(func(part catalog.Part) bool {
		stored := c.Product.Parts[part].Hash
		switch {
		case stored == 0 || stored == part.EmptyHash(): // nothing is stored
			return false
		case c.Row == nil: // the example of a missing product shows its core
			return x.Whole && part == catalog.Core && c.Product.Live()
		}
		return c.Row.Content[part].Hash != stored && (part == catalog.Core || c.Row.Named.Has(part) || x.carries(part))
	})
}

// carries reports whether some row has the key of a list.
func (x Export) carries(list catalog.Part) bool { return x.Fields.child(list.String()).Present > 0 }

// Judge decides what the export does to a product. It adds and repairs. Whatever
// would delete, empty or roll back is a discrepancy instead.
func (x Export) Judge(c *Case) Verdict {
	c = x.withPlausibleVersion(c)
	j := judge{Export: x, Case: c, Verdict: Verdict{Product: c.Product}}
	switch p := &j.Verdict.Product; {
	case c.Row == nil:
		j.judgeAbsent()
	case c.Row.Fault != "": // a bad row changes nothing
	case p.Live():
		j.judgeParts()
	case p.DeletedAt.IsZero(): // new to the mirror
		j.create()
	default:
		j.judgeDeleted()
	}

	for _, old := range c.Known {
		if _, stillOpen := discrepancyOf(old.Part, j.Open); j.judged.Has(old.Part) && !stillOpen && !j.fileMayPredate(old) {
			j.Close = append(j.Close, old.Part)
		}
	}
	j.Compared = j.Compared && !x.File // a file does not show JOOR's current state
	if j.Compared && c.Product.DoubtAt.Before(x.BeganAt) {
		j.Verdict.Product.DoubtAt = time.Time{}
	}
	return j.Verdict
}

// withPlausibleVersion replaces a row's version that is far ahead, since it says nothing
// of the row's age. The row gets our version, which makes it a tie. If the product is
// new, it gets the oldest version that the lag allows.
func (x Export) withPlausibleVersion(c *Case) *Case {
	if c.Row == nil || !catalog.IsFarAhead(c.Row.Version, x.BeganAt) {
		return c
	}
	copied := *c
	copied.Row = new(*c.Row)
	copied.Row.Version = c.Product.Version
	if c.Product.Version.IsZero() {
		copied.Row.Version = x.BeganAt.Add(-x.Lag)
	}
	return &copied
}

// judge holds the state of one call of Judge.
type judge struct {
	Export
	*Case
	Verdict
	judged catalog.Parts // parts whose known discrepancies close, unless they are found again
}

const productAndParts = catalog.AllParts | 1<<catalog.WholeProduct

// judgeAbsent judges a product that has no row.
func (j *judge) judgeAbsent() {
	p := &j.Verdict.Product
	switch {
	case j.Listing == Listed: // GET /products has it, so it is not missing
		if p.Live() {
			j.judged = j.judged.With(catalog.WholeProduct)
		}
	case !j.Whole: // a partial export proves no absence
	case !p.Live(): // both sides lack it
		j.Compared, j.judged = true, productAndParts
	case !lastArrival(p, catalog.WholeProduct).Before(j.BeganAt), j.File && p.Version.After(j.Newest): // newer than the run or the file
	case !j.File && j.Listing == NotAsked && j.insideLag(p.Version) && !everExported(p): // it may be too new for the export
	default:
		j.Compared, j.judged = true, productAndParts
		j.open(Missing, catalog.WholeProduct, p.Version, nil)
	}
}

func everExported(p *catalog.Product) bool {
	return slices.ContainsFunc(p.Parts[:], func(stored catalog.PartState) bool { return stored.FromExport })
}

// judgeDeleted judges the row of a product that the mirror has as deleted.
func (j *judge) judgeDeleted() {
	p, row := &j.Verdict.Product, j.Row
	whole := Repair{catalog.WholeProduct, row.AsRow()}
	returned := j.Listing == Listed && !j.isDismissed(catalog.WholeProduct, whole.Theirs)
	switch {
	case !p.DeletedAt.Before(j.BeganAt): // deleted during the run
		j.Outdated = true
	// Only a version that we have not seen shows that the product came back. One that we saw
	// before the delete does not, even if JOOR's clock puts it after the delete.
	case row.Version.After(p.Version) && (returned || row.Version.After(p.DeletedAt)):
		j.create()
		j.Repairs = []Repair{whole}
	case returned: // JOOR lists it and has no newer version, so the delete arrived out of order
		p.AliveAt = j.BeganAt
		for part := range catalog.NumParts {
			if stored := &p.Parts[part]; stored.Hash != 0 {
				stored.NamedAt = j.BeganAt
			}
		}
		j.judgeParts()
		j.Created, j.Repairs = true, []Repair{whole}
	case j.Listing == Unlisted && j.insideLag(p.DeletedAt): // the export does not show the delete yet
		j.Outdated, j.Compared, j.judged = true, true, productAndParts
	default:
		j.Compared, j.judged = true, productAndParts
		j.open(Deleted, catalog.WholeProduct, row.Version, whole.Theirs)
	}
}

func (j *judge) create() {
	c := j.asChange(j.Row.Event, j.Row.Named)
	if j.Listing == Listed {
		c.Kind = catalog.Created
	}
	j.write(c)
	j.Created, j.Compared, j.judged = true, true, productAndParts
}

// write applies a change even to parts with a greater version: the caller has decided that it wins.
func (v *Verdict) write(c catalog.Change) {
	for part := range c.Named.All() {
		v.Product.Parts[part].Version = time.Time{}
	}
	_, replaced := v.Product.Apply(c)
	for part := range replaced.All() {
		v.Content[part] = c.Content[part].JSON
	}
}

// open records a discrepancy, for a person to decide.
func (j *judge) open(kind Kind, part catalog.Part, version time.Time, theirs []byte) {
	p := &j.Verdict.Product
	d := Discrepancy{
		Kind: kind, Part: part, Theirs: theirs, Version: version,
		OursAt: lastArrival(p, part), Values: valuesHash(p, kind, part, theirs),
		FromFile: j.File, Dismissed: j.isDismissed(part, theirs),
	}
	if part != catalog.WholeProduct {
		d.Ours = j.Content[part]
	}
	if old, found := discrepancyOf(part, j.Known); !found || !j.fileMayPredate(old) {
		j.Open = append(j.Open, d)
	}
}

func discrepancyOf(part catalog.Part, among []Discrepancy) (Discrepancy, bool) {
	for _, d := range among {
		if d.Part == part {
			return d, true
		}
	}
	return Discrepancy{}, false
}

// isDismissed reports whether a person has dismissed a discrepancy with these same two values.
func (j *judge) isDismissed(part catalog.Part, theirs []byte) bool {
	old, found := discrepancyOf(part, j.Known)
	return found && old.Dismissed && old.Values == valuesHash(&j.Verdict.Product, old.Kind, part, theirs)
}

// fileMayPredate reports whether the export is a file that may be older than a discrepancy
// from JOOR's API, which must then stay as it is. Only a newer version rules that out.
func (j *judge) fileMayPredate(old Discrepancy) bool {
	return j.File && !old.FromFile && (j.Row == nil || !j.Row.Version.After(old.Version))
}
