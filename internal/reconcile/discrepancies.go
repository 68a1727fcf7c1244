package reconcile

import (
	"fmt"
	"time"

	"github.com/zeebo/xxh3"

	"joorsync/internal/catalog"
)

// Kind says how the mirror and an export disagree.
type Kind string

// The kinds, as joor.discrepancies shows them.
const (
	Missing    Kind = "missing"     // a whole export lacks a live product
	Deleted    Kind = "deleted"     // the export has a product that was deleted
	Emptied    Kind = "emptied"     // the row would empty a list
	MissingKey Kind = "missing_key" // the row would remove a field
	Older      Kind = "older"       // the row is older than ours, by more than the lag explains
	Tie        Kind = "tie"         // the row has other content under our version, and may be the older one
	Untrusted  Kind = "untrusted"   // the export contradicts too many webhooks in this part
)

// Kinds lists every kind.
var Kinds = []Kind{Missing, Deleted, Emptied, MissingKey, Older, Tie, Untrusted}

// Discrepancy is a difference that is left to a person.
type Discrepancy struct {
	Kind    Kind
	Part    catalog.Part // or catalog.WholeProduct
	Ours    []byte       // set only if the same verdict repairs the part
	Theirs  []byte       // what accepting it would store; nil where the export has nothing
	Version time.Time    // the version that Theirs would be stored with
	OursAt  time.Time    // changes whenever our side does
	Values  uint64       // a hash of both sides, to recognise a dismissed discrepancy

	FromFile  bool
	Dismissed bool
	SeenAt    time.Time // when the last run that found it began; zero until it is recorded
}

func valuesHash(p *catalog.Product, kind Kind, part catalog.Part, theirs []byte) uint64 {
	values := fmt.Appendf(nil, "%s %x", kind, xxh3.Hash(theirs))
	for each := range catalog.NumParts {
		if each == part || part == catalog.WholeProduct {
			values = fmt.Appendf(values, " %x", p.ShownHash(each))
		}
	}
	return xxh3.Hash(values)
}

// lastArrival is when a part's content arrived or, for Whole, when the product's last change did.
func lastArrival(p *catalog.Product, part catalog.Part) time.Time {
	if part != catalog.WholeProduct {
		return p.Parts[part].ArrivedAt
	}
	at := catalog.Latest(p.AliveAt, p.DeletedAt)
	for _, stored := range p.Parts {
		at = catalog.Latest(at, stored.NamedAt)
	}
	return catalog.Arrival(at)
}

// OursChanged reports whether anything has arrived for our side since the discrepancy
// was recorded. If so, a person must not accept it before a run has looked again.
func (d Discrepancy) OursChanged(p *catalog.Product) bool {
	return !lastArrival(p, d.Part).Equal(d.OursAt)
}

// Accept takes JOOR's side of discrepancies. Our side of each must be unchanged since it
// was recorded. This is the only rule in this package that can lower a product's version.
func Accept(p catalog.Product, chosen []Discrepancy, workflowID string) (Verdict, error) {
	v := Verdict{Product: p}
	for _, d := range chosen {
		event, err := d.event()
		if err != nil {
			return v, err
		}
		v.write(catalog.Change{Event: event, ArrivedAt: d.SeenAt, Source: workflowID, FromExport: true, Accepted: true})
		if d.Kind == Older || d.Kind == Deleted {
			v.Product.Version = v.Product.NewestPartVersion()
		}
		v.Repairs, v.Close = append(v.Repairs, Repair{d.Part, d.Theirs}), append(v.Close, d.Part)
	}
	return v, nil
}

// event expresses JOOR's side as an event.
func (d Discrepancy) event() (e catalog.Event, err error) {
	switch d.Kind {
	case Missing:
		e.Kind = catalog.Deleted
	case Deleted:
		if e, err = catalog.ParseRow(d.Theirs); err != nil {
			return e, fmt.Errorf("read the recorded row: %w", err)
		}
		e.Kind = catalog.Created
	default:
		e.Kind, e.Version, e.Named = catalog.Updated, d.Version, catalog.Only(d.Part)
		if e.Content[d.Part] = catalog.NewContent(d.Theirs); d.Theirs == nil {
			e.Content[d.Part] = d.Part.EmptyContent()
		}
	}
	return e, nil
}

// NeedsForce reports whether an acceptance is too large to allow without --force:
// it deletes, empties or replaces content in over a tenth of an account's products.
func NeedsForce(losing, liveProducts int) bool { return losing*10 > liveProducts }
