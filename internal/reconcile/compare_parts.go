package reconcile

import (
	"time"

	"joorsync/internal/catalog"
)

// parts judges each part of a live product alone, so a doubt about its images
// does not hold up a price.
func (j *judge) parts() {
	p := &j.Verdict.Product
	// A row from before the product's last change cannot settle that change.
	j.Compared = !j.Row.Version.Before(p.Version) || !j.insideLag(earliest(p.Version, lastNews(p, catalog.Whole)))
	j.settled = everything
	for part := range catalog.NumParts {
		if j.Row.Named.Has(part) || part == catalog.Core {
			j.part(j.compare(part))
		} else {
			j.lackedList(part)
		}
	}
	if j.Row.Version.After(p.Version) {
		j.write(j.stamp(j.Row.Event, 0))
	}
}

// comparison is one part of the row against ours.
type comparison struct {
	merger
	merged
	part catalog.Part
	held catalog.PartState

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
	c := &comparison{merged: unchanged(theirs.JSON), part: part, held: p.Parts[part], shown: p.Shown().Has(part)}
	c.age = j.Row.Version.Compare(catalog.Latest(c.held.Version, c.held.RowVersion))
	c.byWebhook = c.shown && !c.held.FromExport

	switch ours := p.ShownHash(part); {
	case theirs.Hash == ours:
	case ours == part.EmptyHash():
		c.changes = true
	case part == catalog.Core:
		c.merged = c.object(j.ourValue(part), theirs.JSON, "", j.Fields)
	case theirs.Hash == part.EmptyHash():
		c.changes, c.emptied = true, true
	default:
		c.merged = c.list(j.ourValue(part), theirs.JSON, part.String(), j.Fields.at(part.String()))
	}
	j.notCarried = append(j.notCarried, c.notCarried...)
	return c
}

func (j *judge) ourValue(part catalog.Part) []byte {
	ours, err := catalog.ContentOf(j.Ours[part])
	if err != nil { // a dry run reads without a lock, and the product has just changed
		ours = part.EmptyContent()
	}
	j.ours[part] = ours.JSON
	return ours.JSON
}

// needsRepair is false if the row has nothing that we lack. A webhook has all the
// fields of its version, so what every row adds to that is the export's own.
func (c *comparison) needsRepair() bool {
	return c.changes || c.addsNews || (c.adds && (c.age > 0 || !c.byWebhook))
}

// part holds the rules on what a row may change.
func (j *judge) part(c *comparison) {
	var (
		duringRun = c.byWebhook && !c.held.ArrivedAt.Before(j.BeganAt)
		// A tie has no time of its own, so the webhook's arrival stands for it.
		tieInsideLag   = c.age == 0 && c.byWebhook && j.insideLag(c.held.ArrivedAt)
		olderInsideLag = c.age < 0 && (duringRun || j.insideLag(earliest(c.held.Version, c.held.ArrivedAt)))
	)
	if lagExplainsIt := c.changes && (tieInsideLag || olderInsideLag); !lagExplainsIt {
		j.weighTrust(c)
	}

	switch {
	case !c.needsRepair() && (!c.removes || c.age < 0):
		j.confirm(c)
	case olderInsideLag, c.age < 0 && j.File, c.age == 0 && duringRun:
		j.Outdated, j.Compared = true, false
		j.settled &^= catalog.Parts(0).With(c.part)
	case c.age < 0:
		j.leave(Older, c, c.safe)
	case !c.needsRepair():
		j.leave(MissingKey, c, c.accepted)
	case c.age == 0 && j.File:
		j.leave(Tie, c, c.safe)
	case c.emptied:
		j.leave(Emptied, c, c.safe)
	case c.byWebhook && j.Untrusted.Has(c.part):
		j.leave(Untrusted, c, c.safe)
	case tieInsideLag:
		j.leave(Tie, c, c.safe)
	case j.isDismissed(c.part, c.safe):
		old, _ := j.known(c.part)
		j.leave(old.Kind, c, c.safe)
	default:
		j.repair(c)
		if c.removes {
			j.leave(MissingKey, c, c.accepted)
		}
	}
}

// confirm notes that ours still held at the row's version, which keeps out a
// late webhook from in between. The credit stays with whatever set the content.
func (j *judge) confirm(c *comparison) {
	switch held := &j.Verdict.Product.Parts[c.part]; {
	case c.age <= 0 || !j.Row.Named.Has(c.part):
	case !c.shown:
		j.write(j.stamp(j.Row.Event, catalog.Parts(0).With(c.part)))
	case c.slim:
		held.RowVersion = j.Row.Version
	default:
		held.Version, held.RowVersion = j.Row.Version, time.Time{}
	}
}

func (j *judge) repair(c *comparison) {
	change := j.stamp(j.Row.Event, catalog.Parts(0).With(c.part))
	change.Content[c.part] = catalog.NewContent(c.safe)
	j.write(change)
	j.Repairs = append(j.Repairs, Repair{c.part, c.safe})

	held := &j.Verdict.Product.Parts[c.part]
	if c.slim || c.removes {
		held.Version, held.RowVersion = c.held.Version, j.Row.Version
	}
	if c.byWebhook && c.changes && j.webhooksAreCurrent() {
		held.OverruledAt = j.BeganAt
	}
}

// leave opens a discrepancy. To accept a slim row does not advance the version either.
func (j *judge) leave(kind Kind, c *comparison, theirs []byte) {
	version := j.Row.Version
	if c.slim {
		version = earliest(version, c.held.Version)
	}
	j.open(kind, c.part, version, theirs)
}

// lackedList is for a row without the key of a list. That means something only
// if other rows have the key.
func (j *judge) lackedList(part catalog.Part) {
	p := &j.Verdict.Product
	switch held := p.Parts[part]; {
	case p.ShownHash(part) == part.EmptyHash():
	case !j.carries(part):
		j.notCarried = append(j.notCarried, part.String())
	case !j.Row.Version.Before(held.Version) && held.ArrivedAt.Before(j.BeganAt):
		j.open(MissingKey, part, held.Version, nil)
	}
}
