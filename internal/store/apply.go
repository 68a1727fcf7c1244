package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"joorsync/internal/catalog"
)

// Receipt is what became of one delivery.
type Receipt struct {
	catalog.Result
	Headline string
	Busy     bool // nothing was done, for the Reason given, but a later try may succeed
}

// pending is a delivery on its way through Apply.
type pending struct {
	catalog.Delivery
	event   catalog.Event
	fault   error // why it cannot be applied
	earlier bool  // it is a repeat that arrived before the copy in the ledger
	receipt *Receipt
}

func (p *pending) key() key { return keyOf(p.Delivery) }

func (p *pending) productKey() key { return key{p.Account, p.event.ProductID} }

func (p *pending) product() (k key, touched bool) { return p.productKey(), p.event.ProductID != "" }

func (p *pending) change() catalog.Change {
	return catalog.Change{Event: p.event, ArrivedAt: p.ReceivedAt, Source: p.ID}
}

// Apply applies deliveries and records them in the ledger, and returns a
// receipt for each. A repeat can only move its delivery's arrival stamp back,
// unless the delivery failed: then it is tried again.
//
// A body that cannot be applied does not hold up the rest, and nor does any
// product that the mirror will not take for now.
// After an error some deliveries may have been applied; call it again.
func (s *Store) Apply(ctx context.Context, deliveries []catalog.Delivery) ([]Receipt, error) {
	receipts := make([]Receipt, len(deliveries))
	batch := make([]*pending, len(deliveries))
	size := 0
	for i, d := range deliveries {
		size += catalog.Size(d.Body)
		event, fault := catalog.Parse(d.Body)
		batch[i] = &pending{Delivery: d, event: event, fault: fault, receipt: &receipts[i]}
	}
	ctx, cancel := s.step(ctx, size)
	defer cancel()
	err := s.writeDeliveries(ctx, batch, s.applyTogether)
	if err == nil {
		err = s.writeDeliveries(ctx, slices.DeleteFunc(batch, func(p *pending) bool { return !p.earlier }), s.backdateTogether)
	}
	if hasCode(err, undefinedTable) {
		return nil, fmt.Errorf("apply to the mirror: %w: restore it, or run joorsync migrate", err)
	} else if err != nil {
		return nil, fmt.Errorf("apply to the mirror: %w", err)
	}
	return receipts, nil
}

// writeDeliveries writes a batch, setting aside whichever deliveries stop it.
func (s *Store) writeDeliveries(ctx context.Context, batch []*pending, together func(context.Context, []*pending) error) error {
	return batchWrite[*pending]{
		store:    s,
		product:  (*pending).product,
		together: func(batch []*pending) error { return together(ctx, batch) },
		setAside: func(p *pending, cause error) error {
			if p.fault == nil && isUnstorable(cause) {
				if p.fault = s.unstorablePart(ctx, p.event); p.fault != nil { // no retry would help, so the failure is recorded
					return s.writeDeliveries(ctx, []*pending{p}, together)
				}
			}
			*p.receipt = Receipt{Result: catalog.Result{ProductID: p.event.ProductID, Reason: cause.Error()}, Busy: true}
			p.earlier = false
			return nil
		},
	}.run(ctx, batch)
}

// isUnstorable is for a value that PostgreSQL will not take, such as a number beyond the range of jsonb.
func isUnstorable(err error) bool { return hasCode(err, dataException, limitExceeded) }

// unstorablePart names a part that no jsonb column would take. It returns nil if
// there is none, as when the refusal came from someone's index or trigger.
func (s *Store) unstorablePart(ctx context.Context, e catalog.Event) error {
	for part := range e.Named.All() {
		_, err := s.pool.Exec(ctx, `SELECT $1::jsonb IS NULL`, e.Content[part].JSON)
		if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && isUnstorable(err) {
			return fmt.Errorf("%s: PostgreSQL cannot store it: %s", strings.TrimSuffix("data.product."+part.String(), ".core"), refusal.Message)
		}
	}
	return nil
}

// applyTogether applies a batch in one transaction.
func (s *Store) applyTogether(ctx context.Context, batch []*pending) error {
	return s.withProducts(ctx, productsOf(batch, (*pending).product), func(t *productTx) error {
		// Read under the locks: a twin that committed meanwhile is seen here.
		// One that holds no lock trips the ledger's primary key.
		ledger, err := t.recorded(ctx, batch)
		if err != nil {
			return err
		}
		entries := make([]*ledgerRow, 0, len(batch))
		for _, p := range batch {
			if row := t.take(p, ledger[p.key()]); row != nil {
				ledger[p.key()], entries = row, append(entries, row)
			}
		}
		t.record(entries)
		return t.doubtOverlooked(ctx)
	})
}

// take fills in a delivery's receipt, given the ledger's row for its ID if there
// is one. It returns the row to write, if any.
func (t *productTx) take(p *pending, recorded *ledgerRow) *ledgerRow {
	*p.receipt, p.earlier = Receipt{Headline: p.event.Headline()}, false
	isCopy := recorded != nil && recorded.hasEventOf(p)
	switch {
	case recorded == nil:
	case isCopy && p.supersedes(recorded.result):
		if recorded.ReceivedAt.Before(p.ReceivedAt) {
			p.ReceivedAt = recorded.ReceivedAt
		}
	case isCopy:
		p.receipt.Result, p.earlier = recorded.result.Repeated(recorded.appliedAt), p.ReceivedAt.Before(recorded.ReceivedAt)
		return nil
	case !p.Unchecked && (p.ReceivedAt.Before(recorded.ReceivedAt) || recorded.result.Unchecked): // the ID is this event's by right
		t.keepDropped(recorded.Delivery, recorded.result)
	default:
		p.receipt.Result = catalog.Drop(p.event)
		t.doubt(p)
		t.keepDropped(p.Delivery, p.receipt.Result)
		return nil
	}
	p.receipt.Result = t.settle(p)
	p.receipt.Unchecked = p.Unchecked
	return &ledgerRow{Delivery: p.Delivery, result: p.receipt.Result, replaces: recorded}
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

func (t *productTx) settle(p *pending) catalog.Result {
	switch {
	case p.fault != nil:
		t.doubt(p)
		return catalog.Failure(p.event, p.fault)
	case p.event.Kind == catalog.Ignored:
		t.doubt(p)
		return catalog.Ignore(p.event)
	default:
		return t.apply(p.productKey(), p.change())
	}
}

// doubt is for a delivery that is not applied. Its product, if it names one, has missed a change.
func (t *productTx) doubt(p *pending) {
	if k, touched := p.product(); touched {
		t.products[k].Doubt(p.ReceivedAt)
	}
}
