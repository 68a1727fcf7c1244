package reconcile

import (
	"time"

	"joorsync/internal/catalog"
)

// judgeParts judges each part of a live product alone, so a discrepancy in its
// images does not hold up a price.
func (j *judge) judgeParts() {
	p := &j.Verdict.Product
	// A row from before the product's last change cannot confirm it, so any doubt stays.
	j.Compared = !j.Row.Version.Before(p.Version) || !j.insideLag(earliest(p.Version, lastArrival(p, catalog.WholeProduct)))
	j.judged = productAndParts
	for part := range catalog.NumParts {
		if j.Row.Named.Has(part) || part == catalog.Core {
			j.judgePart(j.compare(part))
		} else {
			j.judgeAbsentList(part)
		}
	}
	if j.Row.Version.After(p.Version) {
		j.write(j.asChange(j.Row.Event, 0)) // no parts: this advances the product's version
	}
}

// comparison is one part of the row against ours.
type comparison struct {
	merger
	merged
	part   catalog.Part
	stored catalog.PartState

	age       int  // of the row against ours: -1 for older, 0 for a tie, 1 for newer
	shown     bool // readers see our content
	byWebhook bool // and a webhook set it
	emptied   bool // the row has an empty list where ours has entries
}

func (j *judge) compare(part catalog.Part) *comparison {
	p, theirs := &j.Verdict.Product, j.Row.Content[part]
	if !j.Row.Named.Has(part) {
		theirs = part.EmptyContent()
	}
	c := &comparison{merged: mergedAs(theirs.JSON), part: part, stored: p.Parts[part], shown: p.Shown().Has(part)}
	c.age = j.Row.Version.Compare(catalog.Latest(c.stored.Version, c.stored.RowVersion))
	c.byWebhook = c.shown && !c.stored.FromExport

	switch ours := p.ShownHash(part); {
	case theirs.Hash == ours: // no difference
	case ours == part.EmptyHash():
		c.changes = true
	case part == catalog.Core:
		c.merged = c.object(j.ourCanonical(part), theirs.JSON, "", j.Fields)
	case theirs.Hash == part.EmptyHash():
		c.changes, c.emptied = true, true
	default:
		c.merged = c.list(j.ourCanonical(part), theirs.JSON, part.String(), j.Fields.child(part.String()))
	}
	j.notCarried = append(j.notCarried, c.notCarried...)
	return c
}

func (j *judge) ourCanonical(part catalog.Part) []byte {
	ours, err := catalog.ContentOf(j.Ours[part])
	if err != nil { // a dry run reads without a lock, and the product has just changed
		ours = part.EmptyContent()
	}
	j.ours[part] = ours.JSON
	return ours.JSON
}

// needsRepair reports whether the row has content that ours should get. Fields that every
// row adds to a webhook of the same version do not count: only the export has those.
func (c *comparison) needsRepair() bool {
	return c.changes || c.addsUncommon || (c.adds && (c.age > 0 || !c.byWebhook))
}

// judgePart decides what a row may change in one part. The first case that fits wins.
func (j *judge) judgePart(c *comparison) {
	var (
		duringRun = c.byWebhook && !c.stored.ArrivedAt.Before(j.BeganAt)
		// In a tie the versions are equal, so the webhook's arrival is what dates our content.
		tieInsideLag   = c.age == 0 && c.byWebhook && j.insideLag(c.stored.ArrivedAt)
		olderInsideLag = c.age < 0 && (duringRun || j.insideLag(earliest(c.stored.Version, c.stored.ArrivedAt)))
	)
	if lagExplainsIt := c.changes && (tieInsideLag || olderInsideLag); !lagExplainsIt {
		j.countAgreement(c)
	}

	switch {
	case !c.needsRepair() && (!c.removes || c.age < 0): // nothing to take from the row
		j.confirm(c)
	case olderInsideLag, c.age < 0 && j.File, c.age == 0 && duringRun: // the row may just be behind
		j.Outdated, j.Compared = true, false
		j.judged &^= catalog.Only(c.part)
	case c.age < 0: // older than the lag explains
		j.openForPart(Older, c, c.safe)
	case !c.needsRepair(): // the row only lacks fields
		j.openForPart(MissingKey, c, c.accepted)
	case c.age == 0 && j.File: // a file may be older than ours
		j.openForPart(Tie, c, c.safe)
	case c.emptied:
		j.openForPart(Emptied, c, c.safe)
	case c.byWebhook && j.Untrusted.Has(c.part):
		j.openForPart(Untrusted, c, c.safe)
	case tieInsideLag:
		j.openForPart(Tie, c, c.safe)
	case j.isDismissed(c.part, c.safe): // a person chose to keep ours
		old, _ := discrepancyOf(c.part, j.Known)
		j.openForPart(old.Kind, c, c.safe)
	default:
		j.repair(c)
		if c.removes {
			j.openForPart(MissingKey, c, c.accepted)
		}
	}
}

// confirm records that our content was still right at the row's version, so that a late
// webhook with a version in between is discarded. The part keeps its source.
func (j *judge) confirm(c *comparison) {
	switch stored := &j.Verdict.Product.Parts[c.part]; {
	case c.age <= 0 || !j.Row.Named.Has(c.part): // no newer version to record
	case !c.shown: // readers saw it as empty, and the row confirms that
		j.write(j.asChange(j.Row.Event, catalog.Only(c.part)))
	case c.omits: // the row confirms only some fields
		stored.RowVersion = j.Row.Version
	default:
		stored.Version, stored.RowVersion = j.Row.Version, time.Time{}
	}
}

func (j *judge) repair(c *comparison) {
	change := j.asChange(j.Row.Event, catalog.Only(c.part))
	change.Content[c.part] = catalog.NewContent(c.safe)
	j.write(change)
	j.Repairs = append(j.Repairs, Repair{c.part, c.safe})

	stored := &j.Verdict.Product.Parts[c.part]
	if c.omits || c.removes {
		stored.Version, stored.RowVersion = c.stored.Version, j.Row.Version
	}
	if c.byWebhook && c.changes && j.webhooksAreCurrent() {
		stored.OverruledAt = j.BeganAt
	}
}

// openForPart records a discrepancy in a part. If the row omits fields, accepting
// it must not advance the part's version, just as a repair does not.
func (j *judge) openForPart(kind Kind, c *comparison, theirs []byte) {
	version := j.Row.Version
	if c.omits {
		version = earliest(version, c.stored.Version)
	}
	j.open(kind, c.part, version, theirs)
}

// judgeAbsentList judges a list whose key the row lacks. That is a difference only
// if other rows have the key.
func (j *judge) judgeAbsentList(part catalog.Part) {
	p := &j.Verdict.Product
	switch stored := p.Parts[part]; {
	case p.ShownHash(part) == part.EmptyHash(): // ours is empty too
	case !j.carries(part):
		j.notCarried = append(j.notCarried, part.String())
	case !j.Row.Version.Before(stored.Version) && stored.ArrivedAt.Before(j.BeganAt): // ours is not newer
		j.open(MissingKey, part, stored.Version, nil)
	}
}
