package store

import (
	"context"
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

// UnreplayedRestores lists the restores since the last refill by joorsync replay --since, oldest first.
func (s *Store) UnreplayedRestores(ctx context.Context) ([]Restore, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT noticed_at, sign, kept_until FROM joor.restores
		WHERE through > (SELECT coalesce(max(through), 0) FROM joor.restores WHERE sign = 'replay') ORDER BY through`)
	restores, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Restore])
	if err != nil {
		return nil, fmt.Errorf("read the mirror's restores: %w", err)
	}
	return restores, nil
}

// RestoredAt tells when the latest restore was noticed, or nil if there has been none.
func (s *Store) RestoredAt(ctx context.Context) (at *time.Time, err error) {
	if err := s.pool.QueryRow(ctx, `SELECT max(noticed_at) FROM joor.restores`).Scan(&at); err != nil {
		return nil, fmt.Errorf("read the mirror's restores: %w", err)
	}
	return at, nil
}

// Fingerprint is the same for all who use this database, by whatever address and
// across failovers, and differs for a dump of it that was loaded elsewhere.
func (s *Store) Fingerprint(ctx context.Context) (fingerprint string, err error) {
	err = s.pool.QueryRow(ctx, `SELECT to_hex(hashtext(concat(joor.current_marks() ->> 'other_cluster', current_database())))`).Scan(&fingerprint)
	return fingerprint, err
}
