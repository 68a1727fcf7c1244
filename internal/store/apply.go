package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"joorsync/internal/catalog"
)

// Receipt is what became of one delivery.
type Receipt struct {
	catalog.Result
	Headline string
	Repeat   bool // the ledger already had this Result
	Busy     bool // nothing was done, for the Reason given, but a later try may succeed
}

// pending is a delivery on its way through Apply.
type pending struct {
	catalog.Delivery
	event   catalog.Event
	fault   error // why it cannot be applied
	receipt *Receipt
}

func (p *pending) key() key { return keyOf(p.Delivery) }

func (p *pending) productKey() key { return key{p.Account, p.event.ProductID} }

func (p *pending) product() (k key, touched bool) {
	return p.productKey(), p.fault == nil && p.event.Kind != catalog.Ignored
}

// Apply applies deliveries and records them in the ledger, and returns a
// receipt for each. A delivery that is already recorded is left alone, unless
// it failed: then it is tried again under its first arrival stamp.
//
// A body that cannot be applied does not hold up the rest, and nor does a
// product that is locked or that someone's trigger or constraint refuses.
// After an error some deliveries may have been applied; call it again.
func (s *Store) Apply(ctx context.Context, deliveries []catalog.Delivery) ([]Receipt, error) {
	receipts := make([]Receipt, len(deliveries))
	batch := make([]*pending, len(deliveries))
	size := 0
	for i, d := range deliveries {
		size += len(d.Body)
		event, fault := catalog.Parse(d.Body)
		receipts[i].Headline = event.Headline()
		batch[i] = &pending{Delivery: d, event: event, fault: fault, receipt: &receipts[i]}
	}
	ctx, cancel := s.step(ctx, size)
	defer cancel()
	if err := s.applyAround(ctx, batch); hasCode(err, undefinedTable) {
		return nil, fmt.Errorf("apply to the mirror: %w: restore it, or run joorsync migrate", err)
	} else if err != nil {
		return nil, fmt.Errorf("apply to the mirror: %w", err)
	}
	return receipts, nil
}

// applyAround applies a batch, setting aside whichever deliveries stop it.
func (s *Store) applyAround(ctx context.Context, batch []*pending) error {
	return batchWrite[*pending]{
		store:    s,
		product:  (*pending).product,
		together: func(batch []*pending) error { return s.applyTogether(ctx, batch) },
		setAside: func(p *pending, cause error) error {
			if isUnstorable(cause) && p.fault == nil { // no retry would help, so the failure is recorded
				p.fault = s.refusal(ctx, p.event, cause)
				return s.applyAround(ctx, []*pending{p})
			}
			p.receipt.Result = catalog.Result{ProductID: p.event.ProductID, Reason: cause.Error()}
			p.receipt.Repeat, p.receipt.Busy = false, true
			return nil
		},
	}.run(ctx, batch)
}

// refusal names the part that PostgreSQL would not take, such as one with a
// number beyond the range of jsonb.
func (s *Store) refusal(ctx context.Context, e catalog.Event, cause error) error {
	field := "data.product"
	for part := range e.Named.All() {
		if _, err := s.pool.Exec(ctx, `SELECT $1::jsonb IS NULL`, e.Content[part].JSON); isUnstorable(err) {
			if part != catalog.Core {
				field += "." + part.String()
			}
			break
		}
	}
	pgErr, _ := errors.AsType[*pgconn.PgError](cause)
	return fmt.Errorf("%s: PostgreSQL cannot store it: %s", field, pgErr.Message)
}

// applyTogether applies a batch in one transaction.
func (s *Store) applyTogether(ctx context.Context, batch []*pending) error {
	return s.withProducts(ctx, productsOf(batch, (*pending).product), func(t *productTx) error {
		// Read under the locks: a twin that committed meanwhile is seen here.
		// One that holds no lock trips the ledger's primary key.
		recorded, err := t.recorded(ctx, batch)
		if err != nil {
			return err
		}
		settled := make(map[key]catalog.Result, len(batch))
		entries := make([]newEntry, 0, len(batch))
		for _, p := range batch {
			d := p.Delivery
			before, ok := recorded[p.key()]
			if ok && !p.supersedes(before.Result) {
				settled[p.key()] = before.Result
			} else if ok {
				d.ReceivedAt = before.ReceivedAt
			}
			if p.receipt.Result, p.receipt.Repeat = settled[p.key()]; p.receipt.Repeat {
				continue
			}
			p.receipt.Result = t.settle(p, catalog.Change{Event: p.event, ArrivedAt: d.ReceivedAt, Source: d.ID})
			settled[p.key()] = p.receipt.Result
			entries = append(entries, newEntry{Delivery: d, result: p.receipt.Result, failedBefore: ok})
		}
		t.record(entries)
		return t.doubtOverlooked(ctx)
	})
}

// doubtOverlooked holds each product that has come alive against its account's latest full run.
func (t *productTx) doubtOverlooked(ctx context.Context) error {
	lastRuns := map[string]time.Time{}
	for k, p := range t.products {
		if p.before.Live() || !p.Live() {
			continue
		}
		began, known := lastRuns[k.account]
		if !known {
			var err error
			if began, err = lastFullRunBegan(ctx, t.conn, k.account); err != nil {
				return err
			}
			lastRuns[k.account] = began
		}
		p.DoubtIfOverlooked(began)
	}
	return nil
}

// supersedes reports whether the ledger holds a failure that this try may not repeat.
func (p *pending) supersedes(recorded catalog.Result) bool {
	return recorded.Outcome == catalog.OutcomeFailed && (p.fault == nil || p.fault.Error() != recorded.Reason)
}

func (t *productTx) settle(p *pending, c catalog.Change) catalog.Result {
	switch {
	case p.fault != nil:
		return catalog.Failure(p.event, p.fault)
	case p.event.Kind == catalog.Ignored:
		return catalog.Ignore(p.event)
	default:
		return t.apply(p.productKey(), c)
	}
}
