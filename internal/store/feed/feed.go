// Package feed reads joor.changes, and notices when a restore has set it back.
package feed

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"joorsync/internal/store"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

// Store is the feed of changes.
type Store struct {
	DB          *store.DB
	checkedHead atomic.Int64 // the highest seq that CheckForRestore has found
}

// The errors for an unusable cursor.
var (
	ErrCursorExpired = errors.New("the changes after this cursor are no longer kept")
	ErrCursorUnknown = errors.New("this cursor is not from this feed, as after a restore from backup")
)

// Cursor is a place in joor.changes or joor.history: the row that was read last. ChangedAt detects
// a cursor from another mirror, where the same seq stands for another row.
type Cursor struct {
	Seq       int64
	ChangedAt time.Time // zero if unknown
}

// Change is a row of joor.changes.
type Change struct {
	Seq       int64     `json:"seq"`
	Account   string    `json:"account"`
	ProductID string    `json:"product_id"`
	Sections  []string  `json:"sections"`
	Deleted   bool      `json:"deleted"`
	ChangedAt time.Time `json:"changed_at"`
}

// Page is some of the feed.
type Page struct {
	Changes []Change
	Next    Cursor // past other accounts' rows too, so that a quiet account's cursor does not expire
	More    bool   // the feed goes on after Next
}

// rowsPerPage is how many rows, of any account, one page looks at. It bounds
// the read without an index on account, which every apply would pay for.
const rowsPerPage = 5000

// Head returns the cursor of the latest change in any account.
func (s *Store) Head(ctx context.Context) (Cursor, error) {
	head, err := scanCursor(s.DB.QueryRow(ctx, store.SelectFeedHead))
	s.DB.NoteSeen(head.Seq)
	return head, store.Wrap(err, "read the end of the feed")
}

// Changes returns up to limit of an account's changes after a cursor, or of all accounts' if
// it is empty. If any could be missing, it returns ErrCursorExpired or ErrCursorUnknown.
func (s *Store) Changes(ctx context.Context, account string, after Cursor, limit int) (page Page, err error) {
	// One snapshot, so that pruning cannot come between the check and the read.
	err = s.DB.Snapshot(ctx, func(tx store.Querier) error {
		head, err := scanCursor(tx.QueryRow(ctx, store.SelectFeedHead))
		if err != nil {
			return err
		}
		if err := checkCursor(ctx, tx, after, head); err != nil {
			return err
		}
		s.DB.NoteSeen(head.Seq)
		page.Next = head
		if after.Seq < head.Seq {
			page.Changes, page.Next, err = readChanges(ctx, tx, account, after, limit)
			page.More = page.Next.Seq < head.Seq
		}
		return err
	})
	return page, err
}

func checkCursor(ctx context.Context, tx store.Querier, c, head Cursor) error {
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
		return store.ErrStandbyBehind
	case c.Seq > head.Seq, c.Seq > through && !c.ChangedAt.IsZero() && !sameRow:
		return ErrCursorUnknown
	}
	return nil
}

// readChanges needs at least one row, of any account, after the cursor.
func readChanges(ctx context.Context, tx store.Querier, account string, after Cursor, limit int) ([]Change, Cursor, error) {
	const window = `(SELECT * FROM joor.changes WHERE seq > $1 ORDER BY seq LIMIT $2) AS c`
	changes, err := store.All[Change](tx.Query(ctx, `
		SELECT seq, account, product_id, sections, deleted, changed_at FROM `+window+` WHERE $3 IN ('', account) ORDER BY seq LIMIT $4`,
		after.Seq, rowsPerPage, account, limit))
	if err != nil {
		return nil, after, err
	}
	if len(changes) == limit {
		return changes, Cursor{changes[limit-1].Seq, changes[limit-1].ChangedAt}, nil
	}
	next, err := scanCursor(tx.QueryRow(ctx, `SELECT seq, changed_at FROM `+window+` ORDER BY seq DESC LIMIT 1`, after.Seq, rowsPerPage))
	return changes, next, err
}

func scanCursor(row pgx.Row) (c Cursor, err error) {
	var changedAt pgtype.Timestamptz
	err = row.Scan(&c.Seq, &changedAt)
	c.ChangedAt = changedAt.Time
	return c, err
}
