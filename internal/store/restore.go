package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

// Restore is a row of joor.restores: a time when the mirror was found to be a
// copy, which may lack changes that readers have seen.
type Restore struct {
	NoticedAt time.Time
	Sign      string    // what gave it away
	KeptUntil time.Time // it has every change up to then
}

// Remedy says how to bring back what the mirror may lack.
func (r Restore) Remedy() string {
	return "run joorsync replay --since " + r.KeptUntil.UTC().Format(time.RFC3339) + ", and then joorsync reconcile"
}

// CheckFeed looks for signs of a restore, as every write to the feed does, so
// that readers are told without waiting for one. It is a sign, too, if the change
// is gone that was the latest at the last call. On a server that cannot write it only reads.
func (s *Store) CheckFeed(ctx context.Context) error {
	head, err := s.FeedHead(ctx)
	if err != nil {
		return err
	}
	checked := s.checkedHead.Load()
	if _, err := s.pool.Exec(ctx, `SELECT joor.check_feed(seen => $1)`, checked); err != nil {
		return fmt.Errorf("look for a restore of the mirror: %w", err)
	}
	s.checkedHead.Store(max(checked, head.Seq))
	return nil
}

// DeclareRestored takes a person's word that the mirror was restored.
func (s *Store) DeclareRestored(ctx context.Context) error {
	if _, err := s.pool.Exec(ctx, `SELECT joor.check_feed(replay => true)`); err != nil {
		return fmt.Errorf("record the restore of the mirror: %w", err)
	}
	return nil
}

// UnreplayedRestore returns the earliest restore since the last refill by
// joorsync replay --since, or nil.
func (s *Store) UnreplayedRestore(ctx context.Context) (*Restore, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT noticed_at, sign, kept_until FROM joor.restores
		WHERE through > (SELECT coalesce(max(through), 0) FROM joor.restores WHERE sign = 'replay')
		ORDER BY through LIMIT 1`)
	restore, err := pgx.CollectOneRow(rows, pgx.RowToAddrOfStructByPos[Restore])
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("read the mirror's restores: %w", err)
	}
	return restore, nil
}
