// Package deliveries applies webhooks to the mirror, and keeps the ledger of them.
package deliveries

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"joorsync/internal/catalog"
	"joorsync/internal/store"
	"joorsync/internal/store/products"
	"joorsync/internal/store/runs"
)

// Store applies deliveries and reads the ledger.
type Store struct {
	DB       *store.DB
	Products *products.Store
}

// Receipt is one delivery's outcome.
type Receipt struct {
	catalog.Result
	Headline  string
	Postponed bool // nothing was done, for the Reason given, but a later try may succeed
}

// pending is a delivery that Apply is working on.
type pending struct {
	catalog.Delivery
	event       catalog.Event
	fault       error // why it cannot be applied
	earlierCopy bool  // it is a repeat that arrived before the copy in the ledger
	receipt     *Receipt
}

func (p *pending) key() store.Key { return store.KeyOf(p.Delivery) }

func (p *pending) product() store.Key { return store.Key{Account: p.Account, ID: p.event.ProductID} }

func (p *pending) change() catalog.Change {
	return catalog.Change{Event: p.event, ArrivedAt: p.ReceivedAt, Source: p.ID}
}

// Apply applies deliveries, records them in the ledger, and returns a receipt for
// each. Neither a bad body nor a product that cannot be written holds up the rest.
//
// Safe to call twice. A repeat changes nothing, with two exceptions: a failed
// delivery is tried again, and an earlier arrival replaces a later one.
func (s *Store) Apply(ctx context.Context, deliveries []catalog.Delivery) ([]Receipt, error) {
	receipts := make([]Receipt, len(deliveries))
	batch := make([]*pending, len(deliveries))
	size := 0
	for i, d := range deliveries {
		size += catalog.Size(d.Body)
		event, fault := catalog.Parse(d.Body)
		batch[i] = &pending{Delivery: d, event: event, fault: fault, receipt: &receipts[i]}
	}
	ctx, cancel := s.DB.WithTimeout(ctx, size)
	defer cancel()
	err := s.write(ctx, batch, applyAll)
	if err == nil {
		err = s.write(ctx, slices.DeleteFunc(batch, func(p *pending) bool { return !p.earlierCopy }), backdateAll)
	}
	if store.HasCode(err, store.UndefinedTable) {
		return nil, fmt.Errorf("apply to the mirror: %w: restore it, or run joorsync migrate", err)
	} else if err != nil {
		return nil, fmt.Errorf("apply to the mirror: %w", err)
	}
	return receipts, nil
}

// write calls edit with the batch's products locked. It postpones the deliveries that cannot be written.
func (s *Store) write(ctx context.Context, batch []*pending, edit func(context.Context, *products.Tx, []*pending) error) error {
	return products.Batch[*pending]{
		Store:   s.Products,
		Product: (*pending).product,
		Edit:    func(tx *products.Tx, batch []*pending) error { return edit(ctx, tx, batch) },
		SetAside: func(p *pending, cause error) error {
			if p.fault == nil && isUnstorable(cause) {
				if p.fault = s.unstorablePart(ctx, p.event); p.fault != nil { // no retry would help, so record it as failed
					return s.write(ctx, []*pending{p}, edit)
				}
			}
			*p.receipt = Receipt{Result: catalog.Result{ProductID: p.event.ProductID, Reason: cause.Error()}, Postponed: true}
			p.earlierCopy = false
			return nil
		},
	}.Write(ctx, batch)
}

// isUnstorable reports whether PostgreSQL refused a value, such as a number beyond the range of jsonb.
func isUnstorable(err error) bool {
	return store.HasCode(err, store.DataException, store.LimitExceeded)
}

// unstorablePart names a part that no jsonb column would take. It returns nil if
// there is none, as when the refusal came from a user's index or trigger.
func (s *Store) unstorablePart(ctx context.Context, e catalog.Event) error {
	for part := range e.Named.All() {
		_, err := s.DB.Exec(ctx, `SELECT $1::jsonb IS NULL`, e.Content[part].JSON)
		if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && isUnstorable(err) {
			return fmt.Errorf("%s: PostgreSQL cannot store it: %s", strings.TrimSuffix("data.product."+part.String(), ".core"), refusal.Message)
		}
	}
	return nil
}

func applyAll(ctx context.Context, tx *products.Tx, batch []*pending) error {
	// The ledger is read under the locks, so it shows a copy that another worker has
	// just committed. If there was no product to lock, its primary key stops the second copy.
	ledger, err := readLedger(ctx, tx, batch)
	if err != nil {
		return err
	}
	rows := make([]*ledgerRow, 0, len(batch))
	for _, p := range batch {
		if row := applyOnce(tx, p, ledger[p.key()]); row != nil {
			ledger[p.key()], rows = row, append(rows, row)
		}
	}
	writeLedger(tx, rows)
	return doubtOverlooked(ctx, tx)
}

// applyOnce applies a delivery unless it is a repeat or its ID is taken. recorded is the ledger's
// row for that ID, or nil. It fills in the receipt, and returns the row to write, if any.
func applyOnce(tx *products.Tx, p *pending, recorded *ledgerRow) *ledgerRow {
	*p.receipt, p.earlierCopy = Receipt{Headline: p.event.Headline()}, false
	isCopy := recorded != nil && recorded.isSameEvent(p)
	switch {
	case recorded == nil: // a new delivery
	case isCopy && p.changesFailure(recorded.result): // a retry of a failed one, which keeps its first arrival
		if recorded.ReceivedAt.Before(p.ReceivedAt) {
			p.ReceivedAt = recorded.ReceivedAt
		}
	case isCopy: // a repeat
		p.receipt.Result, p.earlierCopy = recorded.result.Repeated(recorded.appliedAt), p.ReceivedAt.Before(recorded.ReceivedAt)
		return nil
	case !p.Unchecked && (p.ReceivedAt.Before(recorded.ReceivedAt) || recorded.result.Unchecked): // another event, which takes over the ID
		recordDropped(tx, recorded.Delivery, recorded.result)
	default: // another event, which is dropped
		p.receipt.Result = catalog.Drop(p.event)
		doubtProduct(tx, p)
		recordDropped(tx, p.Delivery, p.receipt.Result)
		return nil
	}
	p.receipt.Result = applyEvent(tx, p)
	p.receipt.Unchecked = p.Unchecked
	return &ledgerRow{Delivery: p.Delivery, result: p.receipt.Result, replaces: recorded}
}

// changesFailure reports whether a delivery failed before, and now succeeds or fails for another reason.
func (p *pending) changesFailure(recorded catalog.Result) bool {
	return recorded.Outcome == catalog.OutcomeFailed && (p.fault == nil || p.fault.Error() != recorded.Reason)
}

func applyEvent(tx *products.Tx, p *pending) catalog.Result {
	if p.fault == nil && p.event.Kind != catalog.Ignored {
		return tx.Products[p.product()].Apply(p.change())
	}
	doubtProduct(tx, p)
	if p.fault != nil {
		return catalog.Failure(p.event, p.fault)
	}
	return catalog.Ignore(p.event)
}

// doubtProduct puts in doubt the product of a delivery that is not applied, if it names one.
func doubtProduct(tx *products.Tx, p *pending) {
	if product := tx.Products[p.product()]; product != nil {
		product.Doubt(p.ReceivedAt)
	}
}

// doubtOverlooked puts in doubt each product that has just become live, though
// its account's last full reconciliation should have added it.
func doubtOverlooked(ctx context.Context, tx *products.Tx) (err error) {
	began := map[string]time.Time{} // by account
	for k, p := range tx.Products {
		if p.Before.Live() || !p.Live() {
			continue
		}
		if _, known := began[k.Account]; !known {
			if began[k.Account], err = runs.LastFullBegan(ctx, tx.Conn, k.Account); err != nil {
				return err
			}
		}
		p.DoubtIfOverlooked(began[k.Account])
	}
	return nil
}
