package store

import (
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/jackc/pgx/v5"

	"joorsync/internal/catalog"
)

// A batch read from the inbox ends at whichever of these it reaches first. A
// larger one is no faster, and copying it delays the answers of the same process.
const (
	batchRows  = 500
	batchBytes = 1 << 20
)

// due leaves out the rows that are postponed.
const due = `(retry_at > now()) IS NOT TRUE`

// Pending reports whether any delivery is due for its apply or its workflow.
func (in *Inbox) Pending(ctx context.Context) (pending bool, err error) {
	// min reads the partial indexes, where EXISTS may scan the table.
	err = in.pool.QueryRow(ctx, `
		SELECT coalesce((SELECT min(seq) FROM joor.inbox WHERE applied_at IS NULL AND `+due+`),
		                (SELECT min(seq) FROM joor.inbox WHERE applied_at IS NOT NULL AND NOT started AND `+due+`)) IS NOT NULL`,
	).Scan(&pending)
	return pending, err
}

// Unapplied makes one pass over the deliveries that are due for their apply, in
// batches. No position outlives a pass, so the next finds a row that committed late.
func (in *Inbox) Unapplied(ctx context.Context) iter.Seq2[[]catalog.Delivery, error] {
	return func(yield func([]catalog.Delivery, error) bool) {
		for after := int64(0); ; {
			batch, last, err := in.unappliedAfter(ctx, after)
			if err != nil {
				yield(nil, fmt.Errorf("read the inbox: %w", err))
				return
			}
			if len(batch) == 0 || !yield(batch, nil) {
				return
			}
			after = last
		}
	}
}

func (in *Inbox) unappliedAfter(ctx context.Context, seq int64) (batch []catalog.Delivery, last int64, err error) {
	ctx, cancel := in.step(ctx, 0)
	defer cancel()
	// The subquery hides the limit. A planner that sees it, and has no statistics
	// on the backlog yet, expects fewer rows than that and sorts them all for each batch.
	rows, _ := in.pool.Query(ctx, `
		SELECT account, delivery_id, received_at, body, seq
		FROM (SELECT *, sum(size) OVER (ORDER BY seq ROWS UNBOUNDED PRECEDING) - size AS bytes_before
		      FROM joor.inbox WHERE applied_at IS NULL AND seq > $1 AND `+due+` ORDER BY seq LIMIT (SELECT $2::int)) AS next
		WHERE bytes_before < $3 ORDER BY seq`,
		seq, batchRows, batchBytes)
	batch, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (d catalog.Delivery, err error) {
		err = row.Scan(&d.Account, &d.ID, &d.ReceivedAt, &d.Body, &last)
		d.ReceivedAt = d.ReceivedAt.UTC()
		return d, err
	})
	return batch, last, err
}

// AppliedSince reads the deliveries that were applied at or after a time, in batches.
func (in *Inbox) AppliedSince(ctx context.Context, since time.Time) iter.Seq2[[]catalog.Delivery, error] {
	return func(yield func([]catalog.Delivery, error) bool) {
		rows, _ := in.pool.Query(ctx, `SELECT account, delivery_id, received_at, body FROM joor.inbox WHERE applied_at >= $1`, since)
		defer rows.Close()
		var batch []catalog.Delivery
		for size := 0; rows.Next(); {
			d, err := scanDelivery(rows)
			if err != nil {
				break
			}
			if batch, size = append(batch, d), size+len(d.Body); len(batch) == batchRows || size >= batchBytes {
				if !yield(batch, nil) {
					return
				}
				batch, size = nil, 0
			}
		}
		if len(batch) > 0 || rows.Err() != nil {
			yield(batch, rows.Err())
		}
	}
}

// postpone backs a row off, from a second to half a minute. The jitter parts it
// from its batch, in case another row of that batch was at fault.
const postpone = `
	UPDATE joor.inbox
	SET tries = tries + 1, retry_at = now() + least(2 ^ least(tries, 5), 30) * (1 - random() / 2) * interval '1 second'
	WHERE ` + thisCopy

// thisCopy finds the row that was read. It finds none if an earlier copy has since taken its place.
const thisCopy = `account = $1 AND delivery_id = $2 AND received_at = $3`

// MarkApplied notes the receipts of a batch. A busy delivery is postponed.
func (in *Inbox) MarkApplied(ctx context.Context, deliveries []catalog.Delivery, receipts []Receipt) error {
	var batch pgx.Batch
	for i, d := range deliveries {
		if receipts[i].Busy {
			batch.Queue(postpone, d.Account, d.ID, d.ReceivedAt)
			continue
		}
		batch.Queue(`
			UPDATE joor.inbox SET applied_at = now(), product_id = $4, headline = $5, tries = 0, retry_at = NULL, started = $6
			WHERE `+thisCopy,
			d.Account, d.ID, d.ReceivedAt, receipts[i].ProductID, receipts[i].Headline,
			receipts[i].Outcome == catalog.OutcomeDropped) // the ID's workflow is the other event's
	}
	return in.mark(ctx, &batch)
}

// Drained is a delivery from the inbox that is applied and needs its workflow.
type Drained struct {
	Account    string
	ID         string
	ReceivedAt time.Time
	BodyHash   int64
	ProductID  string
	Headline   string
}

// Unstarted returns the oldest applied deliveries that are due for their workflow.
func (in *Inbox) Unstarted(ctx context.Context, limit int) ([]Drained, error) {
	ctx, cancel := in.step(ctx, 0)
	defer cancel()
	rows, _ := in.pool.Query(ctx, `
		SELECT account, delivery_id, received_at, body_hash, product_id, headline
		FROM joor.inbox WHERE applied_at IS NOT NULL AND NOT started AND `+due+` ORDER BY seq LIMIT $1`, limit)
	drained, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Drained])
	if err != nil {
		return nil, fmt.Errorf("read the inbox: %w", err)
	}
	return drained, nil
}

// MarkStarted notes that deliveries have their workflows, and postpones those whose start failed.
func (in *Inbox) MarkStarted(ctx context.Context, started []Drained, failed ...Drained) error {
	var batch pgx.Batch
	for _, d := range started {
		batch.Queue(`UPDATE joor.inbox SET started = true WHERE `+thisCopy, d.Account, d.ID, d.ReceivedAt)
	}
	for _, d := range failed {
		batch.Queue(postpone, d.Account, d.ID, d.ReceivedAt)
	}
	return in.mark(ctx, &batch)
}

func (in *Inbox) mark(ctx context.Context, batch *pgx.Batch) error {
	ctx, cancel := in.step(ctx, 0)
	defer cancel()
	if err := in.pool.SendBatch(ctx, batch).Close(); err != nil {
		return fmt.Errorf("mark inbox rows: %w", err)
	}
	return nil
}
