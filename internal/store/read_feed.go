package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

// The ways in which a cursor can have lost its place in joor.changes.
var (
	ErrCursorExpired = errors.New("the changes after this cursor are no longer kept")
	ErrCursorUnknown = errors.New("this cursor is not from this feed, as after a restore from backup")
)

// Cursor is a place in joor.changes: the row that was read last. ChangedAt gives
// away a cursor from another mirror, where the same seq stands for another row.
type Cursor struct {
	Seq       int64
	ChangedAt time.Time // zero if unknown
}

// FeedChange is a row of joor.changes.
type FeedChange struct {
	Seq       int64     `json:"seq"`
	Account   string    `json:"account"`
	ProductID string    `json:"product_id"`
	Sections  []string  `json:"sections"`
	Deleted   bool      `json:"deleted"`
	ChangedAt time.Time `json:"changed_at"`
}

// FeedPage is a stretch of one account's changes.
type FeedPage struct {
	Changes []FeedChange
	Next    Cursor // past other accounts' rows too, so that a quiet account's cursor does not expire
	More    bool   // the feed goes on after Next
}

// feedWindow is how many rows, of any account, one page looks at. It bounds
// the read without an index on account, which every apply would pay for.
const feedWindow = 5000

const selectFeedHead = `
	SELECT coalesce(c.seq, p.through), c.changed_at FROM joor.changes_pruned AS p
	LEFT JOIN (SELECT seq, changed_at FROM joor.changes ORDER BY seq DESC LIMIT 1) AS c ON c.seq > p.through`

// FeedHead returns the cursor of the latest change in any account.
func (s *Store) FeedHead(ctx context.Context) (Cursor, error) {
	head, err := scanCursor(s.pool.QueryRow(ctx, selectFeedHead))
	if err != nil {
		return head, fmt.Errorf("read the end of the feed: %w", err)
	}
	s.connector.noteSeen(head.Seq)
	return head, nil
}

// Changes returns up to limit of an account's changes after a cursor. If any
// could be missing, it returns ErrCursorExpired or ErrCursorUnknown.
func (s *Store) Changes(ctx context.Context, account string, after Cursor, limit int) (FeedPage, error) {
	var page FeedPage
	// One snapshot, so that pruning cannot come between the check and the read.
	snapshot := pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}
	err := pgx.BeginTxFunc(ctx, s.pool, snapshot, func(tx pgx.Tx) error {
		head, err := scanCursor(tx.QueryRow(ctx, selectFeedHead))
		if err != nil {
			return err
		}
		if err := checkCursor(ctx, tx, after, head); err != nil {
			return err
		}
		s.connector.noteSeen(head.Seq)
		page.Next = head
		if after.Seq < head.Seq {
			page.Changes, page.Next, err = readChanges(ctx, tx, account, after, limit)
			page.More = page.Next.Seq < head.Seq
		}
		return err
	})
	return page, err
}

func checkCursor(ctx context.Context, tx pgx.Tx, c, head Cursor) error {
	var (
		through                    int64
		sameRow, restored, standby bool
	)
	err := tx.QueryRow(ctx, `
		SELECT through, EXISTS (SELECT FROM joor.changes WHERE seq = $1 AND changed_at = $2),
		       EXISTS (SELECT FROM joor.feed_epochs WHERE $1 < after_seq AND ($1 > kept_seq OR sign IS NOT NULL)), pg_is_in_recovery()
		FROM joor.changes_pruned`,
		c.Seq, c.ChangedAt).Scan(&through, &sameRow, &restored, &standby)
	switch {
	case err != nil:
		return err
	case restored:
		return ErrCursorUnknown
	case c.Seq < through:
		return ErrCursorExpired
	case c.Seq > head.Seq && standby:
		return errStandbyBehind
	case c.Seq > head.Seq, c.Seq > through && !c.ChangedAt.IsZero() && !sameRow:
		return ErrCursorUnknown
	}
	return nil
}

// readChanges needs at least one row, of any account, after the cursor.
func readChanges(ctx context.Context, tx pgx.Tx, account string, after Cursor, limit int) ([]FeedChange, Cursor, error) {
	const window = `(SELECT * FROM joor.changes WHERE seq > $1 ORDER BY seq LIMIT $2) AS c`
	rows, _ := tx.Query(ctx, `
		SELECT seq, account, product_id, sections, deleted, changed_at FROM `+window+` WHERE account = $3 ORDER BY seq LIMIT $4`,
		after.Seq, feedWindow, account, limit)
	changes, err := pgx.CollectRows(rows, pgx.RowToStructByPos[FeedChange])
	if err != nil {
		return nil, after, err
	}
	for i := range changes {
		changes[i].ChangedAt = changes[i].ChangedAt.UTC()
	}
	if len(changes) == limit {
		return changes, Cursor{changes[limit-1].Seq, changes[limit-1].ChangedAt}, nil
	}
	next, err := scanCursor(tx.QueryRow(ctx, `SELECT seq, changed_at FROM `+window+` ORDER BY seq DESC LIMIT 1`, after.Seq, feedWindow))
	return changes, next, err
}

func scanCursor(row pgx.Row) (c Cursor, err error) {
	var changedAt *time.Time
	if err = row.Scan(&c.Seq, &changedAt); changedAt != nil {
		c.ChangedAt = changedAt.UTC()
	}
	return c, err
}
