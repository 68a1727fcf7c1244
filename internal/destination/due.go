package destination

import (
	"bytes"
	"context"
	"encoding/binary"
	"time"

	"github.com/zeebo/xxh3"

	"joorsync/internal/catalog"
)

// Record is what is known of a destination's copy of one product.
type Record struct {
	Held     bool  // it has acknowledged the product, and no delete since
	Assumed  bool  // Held only says that the product was there before a destination with start: now
	Wanted   bool  // it should hold the product
	Revision int64 // what its copy is measured from
	Next     int64 // the first revision that has not been dealt with
	// Owed is the parts that it may have taken without saying so. WholeProduct
	// means that it may or may not hold the product, or is to be sent it again.
	Owed catalog.Parts

	Seq     int64 // the highest that it has been sent
	Attempt int64 // identifies the change that was sent with Seq, until that is acknowledged

	TakenAt    time.Time
	FailedAt   time.Time // if anything goes through after this and it fails again, it is set aside. From then on, since when its change has failed
	SetAsideAt time.Time
	Reason     string // why the last attempt failed
	Answer     string // the receiver's whole answer, if it is set aside
}

// Waiting is a product that a destination may have to be told about.
type Waiting struct {
	Record
	Since  time.Time
	Latest int64 // the last revision that has been queued

	// The revision whose turn it is: Latest, or with every_change the next one.
	Target  Revision
	Product // as it was at Target, or before that if Target is a delete
	// Replaced is the parts as they were at Record.Revision. One that has not changed up to Target is nil.
	Replaced Content
}

// Revision is one change to a product in the mirror.
type Revision struct {
	Number int64
	Seq    int64 // in joor.history; not positive if it is not there
	At     time.Time
	Live   bool
}

// Scope is what the rule needs to know of a destination, besides its definition.
type Scope struct {
	Covers   func(account string) bool
	Version  int64 // differs after products were queued to be sent again
	SeqFloor int64 // above every seq that was sent before the mirror was last restored
}

// Turn is one product's part in a round.
type Turn struct {
	Waiting
	Change *Change // nil if there is nothing to send
	Result Result  // set by whoever sends it
}

// Due decides what a destination is to be told about a product. If the filter fails, the turn is refused.
func (d *Definition) Due(ctx context.Context, w Waiting, scope Scope) *Turn {
	t := &Turn{Waiting: w}
	acknowledged := Product{w.Account, w.ID, w.Content.with(w.Replaced)}
	if t.Assumed {
		t.Held, _ = d.Matches(ctx, acknowledged) // one that fails the filter would not have been sent
		t.Assumed = false
	}
	matches := scope.Covers(w.Account)
	if matches {
		var err error
		if matches, err = d.Matches(ctx, w.Product); err != nil && w.Target.Live {
			t.Result = Result{Kind: Refused, Reason: err.Error()}
			return t
		}
	}
	t.Wanted = matches && w.Target.Live

	c := Change{At: w.Target.At, Product: w.Product, Before: acknowledged.Content}
	unsure := t.Owed.Has(catalog.WholeProduct)
	switch {
	case t.Wanted && (!t.Held || unsure):
		c.Type, c.Parts, c.Before = Created, catalog.AllParts, Content{}
	case t.Wanted:
		c.Type, c.Parts = Updated, (c.Content.differsFrom(c.Before)|t.Owed)&d.Parts
	case matches && t.Held:
		c.Type, c.Parts = Deleted, c.Content.differsFrom(c.Before)
	case matches && unsure:
		c.Type = Deleted
	case t.Held || (unsure && t.Attempt != 0): // it is not told what the filter keeps from it
		c.Type, c.Product = Deleted, acknowledged
	}
	if c.Type == "" || (c.Type == Updated && c.Parts == 0) {
		t.Result.Kind = NothingToSend
		return t
	}

	if attempt := fingerprint(c, w.Target.Number, scope.Version); attempt != t.Attempt {
		t.Seq, t.Attempt = max(w.Target.Seq, t.Seq+1, scope.SeqFloor), attempt
	}
	c.Seq, t.Change = t.Seq, &c
	return t
}

// fingerprint is the same for a retry, which therefore keeps its seq and its ID. It is never 0.
func fingerprint(c Change, revision, version int64) int64 {
	text := append([]byte(c.Type), byte(c.Parts))
	return int64(xxh3.Hash(binary.AppendVarint(binary.AppendVarint(text, revision), version)) | 1)
}

// Unanswered is the record while the receiver may or may not have taken the
// change. It is stored before the change is sent, in case the process dies.
func (t *Turn) Unanswered() Record {
	r := t.Record
	if t.Change.Type == Updated {
		r.Owed |= t.Change.Parts
	} else {
		r.Owed = r.Owed.With(catalog.WholeProduct)
	}
	if t.Change.Type == Created {
		r.Revision = t.Target.Number // a delete would carry this content
	}
	return r
}

// dealtWith is the record once the receiver has acknowledged the change, or if there was none.
func (t *Turn) dealtWith() Record {
	r := Record{Held: t.Wanted, Wanted: t.Wanted, Revision: t.Target.Number, Next: t.Target.Number + 1, Seq: t.Seq, TakenAt: t.TakenAt}
	if t.Result.Kind == Acknowledged {
		r.TakenAt = t.Result.Ended
	}
	return r
}

// with returns the content with some of its parts replaced.
func (c Content) with(other Content) Content {
	for part, value := range other {
		if value != nil {
			c[part] = value
		}
	}
	return c
}

// differsFrom compares bytes, since PostgreSQL writes equal values alike.
func (c Content) differsFrom(other Content) catalog.Parts {
	return catalog.PartsWhere(func(part catalog.Part) bool { return !bytes.Equal(c.of(part), other.of(part)) })
}
