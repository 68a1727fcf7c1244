package catalog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Product is what the mirror knows of one product, but for its content.
//
// Every field but DoubtAt is a maximum over the changes applied. That is why
// neither their order nor a repeat can affect the result.
type Product struct {
	Parts     [NumParts]PartState `json:"parts"`
	Version   time.Time           `json:"version_at,omitzero"` // the greatest version seen
	AliveAt   time.Time           `json:"alive_at,omitzero"`   // the latest proof that the product exists
	DeletedAt time.Time           `json:"deleted_at,omitzero"` // the tombstone
	DeletedBy string              `json:"deleted_by,omitzero"`

	VersionFromExport bool `json:"version_from_export,omitzero"` // no webhook has carried Version
	DeleteAccepted    bool `json:"delete_accepted,omitzero"`     // the tombstone comes from an accepted discrepancy

	// DoubtAt is when webhooks last left the state uncertain. A reconciliation
	// that began later clears it by comparing the product.
	DoubtAt time.Time `json:"-"`
}

// PartState says which content a part holds and where it came from.
type PartState struct {
	Version    time.Time `json:"version_at,omitzero"`
	ArrivedAt  time.Time `json:"arrived_at,omitzero"`
	Hash       uint64    `json:"hash,omitzero"`
	Source     string    `json:"source,omitzero"`
	FromExport bool      `json:"from_export,omitzero"`
	Accepted   bool      `json:"accepted,omitzero"`

	// RowVersion is the version of an export row that had only some of the part's
	// fields. Version stays behind it, so that a delayed webhook still applies.
	RowVersion time.Time `json:"row_version_at,omitzero"`

	// OverruledAt is when an export replaced a webhook's content here, although
	// the versions showed no sign of a lost webhook.
	OverruledAt time.Time `json:"overruled_at,omitzero"`

	// NamedAt is the last arrival that named the part, with any version.
	NamedAt time.Time `json:"named_at,omitzero"`
}

// Live reports whether the product exists at JOOR, as far as we know.
func (p *Product) Live() bool { return p.AliveAt.After(p.DeletedAt) }

// Shown is the set of parts that a change has named since the last delete.
// Readers see the others as empty.
func (p *Product) Shown() Parts {
	return PartsWhere(func(part Part) bool { return p.Parts[part].NamedAt.After(p.DeletedAt) })
}

// ShownHash is the hash of what a reader sees in a part of the live product.
func (p *Product) ShownHash(part Part) uint64 {
	if !p.Shown().Has(part) {
		return part.EmptyHash()
	}
	return p.Parts[part].Hash
}

// Diff returns the parts in which readers see a difference between before and p.
// A product that appears or disappears has changed in every part.
func (p *Product) Diff(before *Product) Parts {
	if p.Live() != before.Live() {
		return AllParts
	}
	return PartsWhere(func(part Part) bool { return p.Live() && p.ShownHash(part) != before.ShownHash(part) })
}

// NewestPartVersion is the greatest version that any part holds.
func (p *Product) NewestPartVersion() (newest time.Time) {
	for _, stored := range p.Parts {
		newest = Latest(newest, stored.Version)
	}
	return newest
}

// Apply applies a creation, update or delete to the product. It returns what
// happened, and the parts whose content must be stored from the change.
func (p *Product) Apply(c Change) (Result, Parts) {
	result := Result{Event: c.Name, ProductID: c.ProductID, UnknownSections: c.Unknown, Warnings: p.warnings(c)}
	c = c.withPlausibleVersion()
	before := *p
	var replaced Parts
	if c.Kind == Deleted {
		p.applyDelete(c)
	} else {
		replaced, result.Discarded = p.applyUpdate(c)
	}
	if !c.FromExport && (len(result.Warnings) > 0 || p.leavesInDoubt(c, &before)) {
		p.Doubt(c.ArrivedAt)
	}
	result.explain(c, &before, p)
	return result, replaced
}

// warnings lists the ways in which the mirror does not store a change as it was sent.
func (p *Product) warnings(c Change) []string {
	warnings := slices.Clone(c.Altered)
	if IsFarAhead(c.Version, c.ArrivedAt) {
		warnings = append(warnings, fmt.Sprintf("its version_at, %s, is over a day ahead, so its arrival counts instead", stamp(c.Version)))
	}
	if missed := c.Unnamed &^ p.Shown(); missed != 0 {
		warnings = append(warnings, "the mirror lacks what it carries and does not name: "+strings.Join(missed.Names(), ", "))
	}
	return warnings
}

// Doubt marks the product to be read again, from an export that begins after since.
func (p *Product) Doubt(since time.Time) { p.DoubtAt = Latest(p.DoubtAt, since) }

func (p *Product) applyDelete(c Change) {
	if cmp.Or(c.ArrivedAt.Compare(p.DeletedAt), cmp.Compare(c.Source, p.DeletedBy)) > 0 {
		p.DeletedAt, p.DeletedBy, p.DeleteAccepted = c.ArrivedAt, c.Source, c.Accepted
	}
}

func (p *Product) applyUpdate(c Change) (replaced Parts, discarded []Discard) {
	p.AliveAt = Latest(p.AliveAt, c.aliveAt())
	if c.Version.After(p.Version) || (c.Version.Equal(p.Version) && !c.FromExport) {
		p.Version, p.VersionFromExport = c.Version, c.FromExport
	}

	for part := range c.Named.All() {
		stored := &p.Parts[part]
		incoming := PartState{
			Version: c.Version, ArrivedAt: c.ArrivedAt, Hash: c.Content[part].Hash,
			Source: c.Source, FromExport: c.FromExport, Accepted: c.Accepted, NamedAt: Latest(stored.NamedAt, c.ArrivedAt),
		}
		stored.NamedAt = incoming.NamedAt
		switch differs := incoming.Hash != stored.Hash; {
		case incoming.compare(stored) > 0:
			*stored = incoming
			if differs {
				replaced = replaced.With(part)
			}
		case differs:
			discarded = append(discarded, Discard{Part: part.String(), Reason: stored.whyItBeats(c)})
		}
	}
	return replaced, discarded
}

// compare orders two contents of a part; the greater one wins. At the same version a
// webhook beats an export, which may be out of date however late it was read. The
// source matters only for identical content, where it decides which one is recorded.
func (s *PartState) compare(other *PartState) int {
	if s.Version.Equal(other.Version) && s.FromExport != other.FromExport {
		if s.FromExport {
			return -1
		}
		return 1
	}
	return cmp.Or(
		s.Version.Compare(other.Version),
		s.ArrivedAt.Compare(other.ArrivedAt),
		cmp.Compare(s.Hash, other.Hash),
		cmp.Compare(s.Source, other.Source),
	)
}

// whyItBeats says in words why the stored content beats that of c.
func (s *PartState) whyItBeats(c Change) string {
	if s.Version.Equal(c.Version) {
		return fmt.Sprintf("%s has the same version and arrived later", s.Source)
	}
	return fmt.Sprintf("version %s is older than %s, set by %s", stamp(c.Version), stamp(s.Version), s.Source)
}

// leavesInDoubt reports whether, after c, webhooks alone cannot tell the product's true state.
func (p *Product) leavesInDoubt(c Change, before *Product) bool {
	if c.Kind == Deleted || !p.DeletedAt.IsZero() || len(c.Unknown) > 0 || !p.Shown().Has(Core) {
		return true
	}
	for part := range c.Named.All() {
		stored := before.Parts[part]
		tie, olderThanRow := stored.Version.Equal(c.Version), c.Version.Before(stored.RowVersion)
		lostToFutureVersion := stored.Version.After(Latest(c.Version, c.ArrivedAt))
		if stored.Hash != c.Content[part].Hash && (tie || olderThanRow || lostToFutureVersion) {
			return true
		}
	}
	return false
}

// DoubtIfOverlooked is for a product that a delayed webhook has just made live.
// If it existed before the last full reconciliation began, that run should have
// added it. As the run did not, it may have been deleted and the delete lost.
func (p *Product) DoubtIfOverlooked(lastRunBegan time.Time) {
	if p.AliveAt.Before(lastRunBegan) {
		p.Doubt(lastRunBegan)
	}
}

// Latest returns the later of two times.
func Latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }
