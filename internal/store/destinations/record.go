package destinations

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"joorsync/internal/destination"
	"joorsync/internal/store"
)

// ErrOutdated says that a round cannot be recorded, because a command has queued products,
// the lease has been lost, or the mirror has been restored. Its products are still waiting.
var ErrOutdated = errors.New("the destination changed during the round")

// ifCurrent locks the destination $1, if $2 still holds its lease and $3 is still its version.
const ifCurrent = ` FROM joor.destinations WHERE id = $1 AND lease = $2 AND version = $3 AND restore_seen >= ` + lastRestore + ` FOR UPDATE`

// Sending identifies a row of joor.destination_rounds. The zero value is a round that sends nothing.
type Sending int64

// RecordSending must come before changes are sent. Unless the round's end is recorded, they will count as unanswered.
// It first looks for a restore, since a copy of the mirror must not send one request.
func (s *Store) RecordSending(ctx context.Context, l Lease, d Destination, turns []*destination.Turn) (id Sending, _ error) {
	var c columns
	for _, t := range turns {
		c.add(destination.Settled{Turn: t, Record: t.Unanswered()})
	}
	var batch pgx.Batch // one implicit transaction
	batch.Queue(lookForRestore)
	batch.Queue(`
		INSERT INTO joor.destination_rounds (destination, accounts, product_ids, held, revision, owed, seq, attempt)
		SELECT id, $4, $5, $6, $7, $8, $9, $10`+ifCurrent+` RETURNING id`,
		d.ID, l.Holder, d.Version, c.accounts, c.ids, c.held, c.revision, c.owed, c.seq, c.attempt,
	).Query(func(rows pgx.Rows) error {
		_, err := pgx.ForEachRow(rows, []any{&id}, func() error { return nil })
		return err
	})
	err := s.DB.SendBatch(ctx, &batch).Close()
	if err == nil && id == 0 {
		err = ErrOutdated
	}
	return id, store.Wrap(err, "record what destination %s is sent", d.Name)
}

// recordUnanswered ends the destination's open rounds as if no answer had come. tx must have locked the destination.
func recordUnanswered(ctx context.Context, tx pgx.Tx, id int64) error {
	_, err := tx.Exec(ctx, `
		WITH open AS (DELETE FROM joor.destination_rounds WHERE destination = $1 RETURNING *)
		UPDATE joor.destination_products AS p
		SET held = n.held, assumed = false, revision = n.revision, owed = p.owed | n.owed, seq = n.seq, attempt = n.attempt
		FROM open AS o, unnest(o.accounts, o.product_ids, o.held, o.revision, o.owed, o.seq, o.attempt) AS n (account, id, held, revision, owed, seq, attempt),
		LATERAL (SELECT ctid FROM joor.destination_products WHERE (destination, account, product_id) = ($1, n.account, n.id) OFFSET 0) AS found
		WHERE p.ctid = found.ctid`, id)
	return err
}

// Ending is how a round ended.
type Ending struct {
	Rounds   []Sending // itself, and any that was prepared and will not be sent
	Pace     destination.Pace
	Products []destination.Settled
}

// RecordEnding records the end of a round. If the receiver asked for no more, it also pauses the destination.
func (s *Store) RecordEnding(ctx context.Context, l Lease, d Destination, e Ending) error {
	var c columns
	pauseReason := ""
	for _, settled := range e.Products {
		if c.add(settled); settled.Result.Kind == destination.Ended {
			pauseReason = settled.Result.Answer
		}
	}
	var writes pgx.Batch
	// A person who has mended the destination during the round, or asked for a retry, does not want it to begin a wait.
	p := e.Pace
	writes.Queue(`
		WITH ended AS (DELETE FROM joor.destination_rounds WHERE id = ANY ($12))
		UPDATE joor.destinations
		SET not_before = CASE WHEN edited_at = $2 THEN $3 ELSE not_before END, next_try = CASE WHEN edited_at = $2 THEN $4 ELSE next_try END,
		    taken_at = $5, failing_since = $6, failures = $7, batch_limit = $8, reason = $9, answer = $10,
		    paused_at = coalesce(paused_at, CASE WHEN $11 <> '' THEN now() END), pause_reason = coalesce(nullif($11, ''), pause_reason)
		WHERE id = $1`,
		d.ID, d.EditedAt, p.NotBefore, p.NextTry, store.OrNull(p.TakenAt), store.OrNull(p.FailingSince), p.Failures, p.BatchLimit, p.Reason, p.Answer,
		pauseReason, e.Rounds)
	// Changes may have been queued since the products were read. Then latest has risen, and they still wait.
	writes.Queue(`
		UPDATE joor.destination_products AS p
		SET held = n.held, assumed = false, wanted = n.wanted, revision = n.revision, next = n.next, owed = n.owed, seq = n.seq, attempt = n.attempt,
		    taken_at = n.taken_at, failed_at = n.failed_at, set_aside_at = n.set_aside_at, reason = n.reason, answer = n.answer,
		    waiting_since = CASE WHEN n.dealt_with THEN next_change ELSE p.waiting_since END,
		    due_at = CASE WHEN n.dealt_with THEN joor.change_due_at(next_change) WHEN p.latest = n.latest THEN coalesce(n.retry_at, p.due_at) ELSE p.due_at END
		FROM unnest((SELECT $2::text[]), $3::text[], $4::bigint[], $5::boolean[], $6::timestamptz[], $7::boolean[], $8::boolean[], $9::bigint[], $10::bigint[],
		            $11::smallint[], $12::bigint[], $13::bigint[], $14::timestamptz[], $15::timestamptz[], $16::timestamptz[], $17::text[], $18::text[])
		     AS n (account, id, latest, dealt_with, retry_at, held, wanted, revision, next, owed, seq, attempt, taken_at, failed_at, set_aside_at, reason, answer),
		LATERAL (SELECT ctid, CASE WHEN n.dealt_with AND latest >= n.next THEN (
		             SELECT changed_at FROM joor.revisions AS r
		             WHERE (r.account, r.product_id) = (n.account, n.id) AND r.revision >= n.next ORDER BY r.revision LIMIT 1) END AS next_change
		         FROM joor.destination_products WHERE (destination, account, product_id) = ($1, n.account, n.id) OFFSET 0) AS found
		WHERE p.ctid = found.ctid`,
		d.ID, c.accounts, c.ids, c.latest, c.dealtWith, c.retryAt, c.held, c.wanted, c.revision, c.next,
		c.owed, c.seq, c.attempt, c.takenAt, c.failedAt, c.setAsideAt, c.reasons, c.answers)

	return store.Wrap(s.transact(ctx, func(tx pgx.Tx) error {
		if _, err := store.Value[int64](tx.Query(ctx, `SELECT id`+ifCurrent, d.ID, l.Holder, d.Version)); errors.Is(err, store.ErrNotFound) {
			return ErrOutdated
		} else if err != nil {
			return err
		}
		return tx.SendBatch(ctx, &writes).Close()
	}), "record what destination %s has answered", d.Name)
}

// columns is records as the arrays that unnest takes.
type columns struct {
	accounts, ids, reasons, answers        []string
	latest, revision, next, seq, attempt   []int64
	dealtWith, held, wanted                []bool
	owed                                   []int16
	retryAt, takenAt, failedAt, setAsideAt []pgtype.Timestamptz
}

func (c *columns) add(s destination.Settled) {
	r := s.Record
	c.accounts, c.ids, c.latest = append(c.accounts, s.Account), append(c.ids, s.ID), append(c.latest, s.Latest)
	c.dealtWith, c.retryAt = append(c.dealtWith, s.DealtWith), append(c.retryAt, store.OrNull(s.RetryAt))
	c.held, c.wanted, c.owed = append(c.held, r.Held), append(c.wanted, r.Wanted), append(c.owed, int16(r.Owed))
	c.revision, c.next, c.seq, c.attempt = append(c.revision, r.Revision), append(c.next, r.Next), append(c.seq, r.Seq), append(c.attempt, r.Attempt)
	c.takenAt, c.failedAt = append(c.takenAt, store.OrNull(r.TakenAt)), append(c.failedAt, store.OrNull(r.FailedAt))
	c.setAsideAt, c.reasons, c.answers = append(c.setAsideAt, store.OrNull(r.SetAsideAt)), append(c.reasons, r.Reason), append(c.answers, r.Answer)
}
