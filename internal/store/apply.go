package store

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"

	"joorsync/internal/catalog"
)

// Receipt is what became of one delivery.
type Receipt struct {
	catalog.Result
	Headline string
	Repeat   bool // it was applied before; Result is the recorded one
	Busy     bool // another transaction holds its product; nothing was done
}

// pending is a delivery on its way through Apply.
type pending struct {
	catalog.Delivery
	event   catalog.Event
	fault   error // why it cannot be applied
	receipt *Receipt
}

func (p *pending) key() key { return key{p.Account, p.ID} }

func (p *pending) productKey() key { return key{p.Account, p.event.ProductID} }

func (p *pending) touchesProduct() bool { return p.fault == nil && p.event.Kind != catalog.Ignored }

// Apply applies deliveries and records them in the ledger, and returns a
// receipt for each. A delivery that is already recorded is left alone, unless
// it failed: then it is tried again under its first arrival stamp.
//
// Neither a body that cannot be applied nor a locked product holds up the
// rest. After an error some deliveries may have been applied; call it again.
func (s *Store) Apply(ctx context.Context, deliveries []catalog.Delivery) ([]Receipt, error) {
	receipts := make([]Receipt, len(deliveries))
	batch := make([]*pending, len(deliveries))
	for i, d := range deliveries {
		event, fault := catalog.Parse(d.Body)
		receipts[i].Headline = event.Headline()
		batch[i] = &pending{Delivery: d, event: event, fault: fault, receipt: &receipts[i]}
	}
	if err := s.applyAround(ctx, batch); err != nil {
		return nil, fmt.Errorf("apply to the mirror: %w", err)
	}
	return receipts, nil
}

// applyAround applies a batch, setting aside whichever deliveries stop it.
func (s *Store) applyAround(ctx context.Context, batch []*pending) error {
	err := s.applyTogether(ctx, batch)
	refused := hasCode(err, dataException, limitExceeded)
	switch {
	case refused && len(batch) > 1:
		half := len(batch) / 2
		if err := s.applyAround(ctx, batch[:half]); err != nil {
			return err
		}
		return s.applyAround(ctx, batch[half:])
	case refused && batch[0].fault == nil:
		batch[0].fault = s.refusal(ctx, batch[0].event, err)
		return s.applyAround(ctx, batch)
	case hasCode(err, lockTimedOut):
		locked, probeErr := s.lockedAmong(ctx, productKeys(batch))
		if probeErr != nil || len(locked) == 0 {
			return err
		}
		return s.applyAround(ctx, slices.DeleteFunc(slices.Clone(batch), func(p *pending) bool {
			p.receipt.Busy = p.touchesProduct() && locked[p.productKey()]
			p.receipt.ProductID = p.event.ProductID
			return p.receipt.Busy
		}))
	}
	return err
}

// refusal names the part that PostgreSQL would not take, such as one with a
// number beyond the range of jsonb.
func (s *Store) refusal(ctx context.Context, e catalog.Event, cause error) error {
	field := "data.product"
	for part := range e.Named.All() {
		if _, err := s.pool.Exec(ctx, `SELECT $1::jsonb IS NULL`, e.Content[part].JSON); hasCode(err, dataException, limitExceeded) {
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
	return s.withProducts(ctx, productKeys(batch), func(t *productTx) error {
		// Read under the locks: a twin that committed meanwhile is seen here.
		// One that holds no lock trips the ledger's primary key.
		recorded, err := t.recorded(ctx, batch)
		if err != nil {
			return err
		}
		settled := make(map[key]catalog.Result, len(batch))
		for _, p := range batch {
			d := p.Delivery
			if before, ok := recorded[p.key()]; ok && before.Result.Outcome != catalog.OutcomeFailed {
				settled[p.key()] = before.Result
			} else if ok {
				d.ReceivedAt = before.ReceivedAt
			}
			if p.receipt.Result, p.receipt.Repeat = settled[p.key()]; p.receipt.Repeat {
				continue
			}
			if _, ok := recorded[p.key()]; ok {
				t.forgetFailure(p.key())
			}
			p.receipt.Result = t.settle(p, catalog.Change{Event: p.event, ArrivedAt: d.ReceivedAt, Source: d.ID})
			settled[p.key()] = p.receipt.Result
			t.record(d, p.receipt.Result)
		}
		return nil
	})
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

func productKeys(batch []*pending) []key {
	keys := make([]key, 0, len(batch))
	for _, p := range batch {
		if p.touchesProduct() {
			keys = append(keys, p.productKey())
		}
	}
	return keys
}
