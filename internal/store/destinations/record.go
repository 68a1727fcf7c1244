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

// RecordSending records some changes as unanswered. It must come before they are sent.
func (s *Store) RecordSending(ctx context.Context, l Lease, d Destination, turns []*destination.Turn) error {
	var c columns
	for _, t := range turns {
		c.add(destination.Settled{Turn: t, Record: t.Unanswered()})
	}
	return s.record(ctx, l, d, c, &pgx.Batch{})
}

// RecordRound records how a round ended. If the receiver asked for no more, it also pauses the destination.
func (s *Store) RecordRound(ctx context.Context, l Lease, d Destination, p destination.Pace, products []destination.Settled, pauseReason string) error {
	var c columns
	for _, settled := range products {
		c.add(settled)
	}
	// A person who has ended a wait, or mended a secret, during the round did not mean this one to begin.
	var writes pgx.Batch
	writes.Queue(`
		UPDATE joor.destinations
		SET not_before = CASE WHEN edited_at = $2 THEN $3 ELSE not_before END, next_try = CASE WHEN edited_at = $2 THEN $4 ELSE next_try END,
		    taken_at = $5, failing_since = $6, failures = $7, batch_limit = $8, reason = $9, answer = $10,
		    paused_at = coalesce(paused_at, CASE WHEN $11 <> '' THEN now() END), pause_reason = coalesce(nullif($11, ''), pause_reason)
		WHERE id = $1`,
		d.ID, d.EditedAt, p.NotBefore, p.NextTry, store.OrNull(p.TakenAt), store.OrNull(p.FailingSince), p.Failures, p.BatchLimit, p.Reason, p.Answer, pauseReason)
	return s.record(ctx, l, d, c, &writes)
}

func (s *Store) record(ctx context.Context, l Lease, d Destination, c columns, writes *pgx.Batch) error {
	// Changes may have been queued since the products were read. Then latest has risen, and they keep their place.
	writes.Queue(`
		UPDATE joor.destination_products AS p
		SET (held, assumed, wanted, revision, next, owed, seq, attempt, taken_at, failed_at, set_aside_at, reason, answer) =
		    (n.held, false, n.wanted, n.revision, n.next, n.owed, n.seq, n.attempt, n.taken_at, n.failed_at, n.set_aside_at, n.reason, n.answer),
		    (waiting_since, due_at) = (
				SELECT since, CASE WHEN n.dealt_with THEN joor.change_due_at(since) WHEN p.latest = n.latest THEN coalesce(n.retry_at, p.due_at) ELSE p.due_at END
				FROM (SELECT CASE WHEN NOT n.dealt_with THEN p.waiting_since WHEN p.latest >= n.next THEN (
					SELECT changed_at FROM joor.revisions AS r
					WHERE (r.account, r.product_id) = (p.account, p.product_id) AND r.revision >= n.next ORDER BY r.revision LIMIT 1) END OFFSET 0) AS s (since))
		FROM unnest((SELECT $2::text[]), $3::text[], $4::bigint[], $5::boolean[], $6::timestamptz[], $7::boolean[], $8::boolean[], $9::bigint[], $10::bigint[],
		            $11::smallint[], $12::bigint[], $13::bigint[], $14::timestamptz[], $15::timestamptz[], $16::timestamptz[], $17::text[], $18::text[])
		     AS n (account, id, latest, dealt_with, retry_at, held, wanted, revision, next, owed, seq, attempt, taken_at, failed_at, set_aside_at, reason, answer),
		LATERAL (SELECT ctid FROM joor.destination_products WHERE (destination, account, product_id) = ($1, n.account, n.id) OFFSET 0) AS found
		WHERE p.ctid = found.ctid`,
		d.ID, c.accounts, c.ids, c.latest, c.dealtWith, c.retryAt, c.held, c.wanted, c.revision, c.next,
		c.owed, c.seq, c.attempt, c.takenAt, c.failedAt, c.setAsideAt, c.reasons, c.answers)

	return store.Wrap(s.transact(ctx, func(tx pgx.Tx) error {
		// The setting frees the lock of a worker whose network has gone silent.
		_, err := store.Value[string](tx.Query(ctx, `
			SELECT set_config('idle_in_transaction_session_timeout', '30s', true) FROM joor.destinations
			WHERE id = $1 AND lease = $2 AND version = $3 AND restore_seen >= `+lastRestore+` FOR UPDATE`, d.ID, l.Holder, d.Version))
		if errors.Is(err, store.ErrNotFound) {
			return ErrOutdated
		} else if err != nil {
			return err
		}
		return tx.SendBatch(ctx, writes).Close()
	}), "record what destination %s is sent", d.Name)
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
