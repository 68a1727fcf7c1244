package inbox

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"joorsync/internal/catalog"
	"joorsync/internal/store"
	"joorsync/internal/store/deliveries"
)

// The limits of a batch read from the inbox. A larger one is no faster, and
// copying it delays the answers of the same process.
const (
	batchRows  = 500
	batchBytes = 1 << 20
)

// due leaves out the rows that are postponed.
const due = `(retry_at > now()) IS NOT TRUE`

// Pending reports whether any delivery is due for its apply or its workflow.
func (s *Store) Pending(ctx context.Context) (pending bool, err error) {
	// min reads the partial indexes, where EXISTS may scan the table.
	err = s.QueryRow(ctx, `
		SELECT coalesce((SELECT min(seq) FROM joor.inbox WHERE applied_at IS NULL AND `+due+`),
		                (SELECT min(seq) FROM joor.inbox WHERE applied_at IS NOT NULL AND NOT started AND `+due+`)) IS NOT NULL`,
	).Scan(&pending)
	return pending, err
}

// Unapplied returns the next batch of deliveries that are due for their apply, and the
// value of after for the next call. Begin each pass at 0, to find rows that committed late.
func (s *Store) Unapplied(ctx context.Context, after int64) (batch []catalog.Delivery, last int64, err error) {
	ctx, cancel := s.WithTimeout(ctx, 0)
	defer cancel()
	// The subquery hides the limit. A planner that sees it, and has no statistics
	// on the backlog yet, expects fewer rows than that and sorts them all for each batch.
	rows, _ := s.Query(ctx, `
		SELECT account, delivery_id, received_at, body, seq
		FROM (SELECT *, sum(size) OVER (ORDER BY seq ROWS UNBOUNDED PRECEDING) - size AS bytes_before
		      FROM joor.inbox WHERE applied_at IS NULL AND seq > $1 AND `+due+` ORDER BY seq LIMIT (SELECT $2::int)) AS next
		WHERE bytes_before < $3 ORDER BY seq`,
		after, batchRows, batchBytes)
	batch, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (d catalog.Delivery, err error) {
		err = row.Scan(&d.Account, &d.ID, &d.ReceivedAt, &d.Body, &last)
		return d, err
	})
	return batch, last, store.Wrap(err, "read the inbox")
}

// EachAppliedSince calls do with batches of the deliveries that were applied at or after a time.
func (s *Store) EachAppliedSince(ctx context.Context, since time.Time, do func([]catalog.Delivery) error) error {
	rows, _ := s.Query(ctx, selectDeliveries+`applied_at >= $1`, since)
	var (
		batch []catalog.Delivery
		d     catalog.Delivery
		size  int
	)
	_, err := pgx.ForEachRow(rows, []any{&d.Account, &d.ID, &d.ReceivedAt, &d.Body, &d.Unchecked}, func() (err error) {
		batch, size = append(batch, d), size+len(d.Body)
		if len(batch) == batchRows || size >= batchBytes {
			err = do(batch)
			batch, size = nil, 0
		}
		return err
	})
	if err != nil || len(batch) == 0 {
		return err
	}
	return do(batch)
}

// postpone delays a row's next try, by a second at first and half a minute at most.
// The jitter separates it from its batch, in case another row of that batch was at fault.
const postpone = `
	UPDATE joor.inbox
	SET tries = tries + 1, retry_at = now() + least(2 ^ least(tries, 5), 30) * (1 - random() / 2) * interval '1 second'
	WHERE ` + thisCopy

// thisCopy finds the row that was read. It finds none if an earlier copy has since taken its place.
const thisCopy = `account = $1 AND delivery_id = $2 AND received_at = $3`

// MarkApplied records the receipts of a batch. A postponed delivery is due again later.
func (s *Store) MarkApplied(ctx context.Context, applied []catalog.Delivery, receipts []deliveries.Receipt) error {
	var batch pgx.Batch
	for i, d := range applied {
		if receipts[i].Postponed {
			batch.Queue(postpone, d.Account, d.ID, d.ReceivedAt)
			continue
		}
		batch.Queue(`
			UPDATE joor.inbox SET applied_at = now(), product_id = $4, headline = $5, tries = 0, retry_at = NULL, started = $6
			WHERE `+thisCopy,
			d.Account, d.ID, d.ReceivedAt, receipts[i].ProductID, receipts[i].Headline,
			receipts[i].Outcome == catalog.OutcomeDropped) // needs no workflow, since the other event has the ID
	}
	return s.mark(ctx, &batch)
}

// Applied is a delivery from the inbox that is applied and needs its workflow.
type Applied struct {
	Account    string
	ID         string
	ReceivedAt time.Time
	BodyHash   int64
	catalog.Label
}

// Unstarted returns the oldest applied deliveries that are due for their workflow.
func (s *Store) Unstarted(ctx context.Context, limit int) ([]Applied, error) {
	ctx, cancel := s.WithTimeout(ctx, 0)
	defer cancel()
	applied, err := store.All[Applied](s.Query(ctx, `
		SELECT account, delivery_id, received_at, body_hash, product_id, headline
		FROM joor.inbox WHERE applied_at IS NOT NULL AND NOT started AND `+due+` ORDER BY seq LIMIT $1`, limit))
	return applied, store.Wrap(err, "read the inbox")
}

// MarkStarted notes that deliveries have their workflows, and postpones those whose start failed.
func (s *Store) MarkStarted(ctx context.Context, started []Applied, failed ...Applied) error {
	var batch pgx.Batch
	for _, d := range started {
		batch.Queue(`UPDATE joor.inbox SET started = true WHERE `+thisCopy, d.Account, d.ID, d.ReceivedAt)
	}
	for _, d := range failed {
		batch.Queue(postpone, d.Account, d.ID, d.ReceivedAt)
	}
	return s.mark(ctx, &batch)
}

func (s *Store) mark(ctx context.Context, batch *pgx.Batch) error {
	ctx, cancel := s.WithTimeout(ctx, 0)
	defer cancel()
	return store.Wrap(s.SendBatch(ctx, batch).Close(), "mark inbox rows")
}
