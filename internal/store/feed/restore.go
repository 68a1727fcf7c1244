package feed

import (
	"context"
	"fmt"
	"time"

	"joorsync/internal/store"
)

// Restore is a row of joor.restores: a time when the mirror was found to be a
// copy, which may lack changes that readers have seen.
type Restore struct {
	NoticedAt time.Time
	KeptUntil time.Time // it has every change up to then
}

// CheckForRestore looks for signs of a restore, as every write to the feed does, so that
// readers hear of one while nothing is written. It also checks that the latest change of
// the previous call is still there. On a server that cannot write, it only reads.
func (s *Store) CheckForRestore(ctx context.Context) error {
	head, err := s.Head(ctx)
	if err != nil {
		return err
	}
	checked := s.checkedHead.Load()
	if _, err := s.DB.Exec(ctx, `SELECT joor.check_feed(seen => $1)`, checked); err != nil {
		return fmt.Errorf("look for a restore of the mirror: %w", err)
	}
	s.checkedHead.Store(max(checked, head.Seq))
	return nil
}

// DeclareRestored records a restore because a person says that there was one.
func (s *Store) DeclareRestored(ctx context.Context) error {
	_, err := s.DB.Exec(ctx, `SELECT joor.check_feed(replay => true)`)
	return store.Wrap(err, "record the restore of the mirror")
}

// UnreplayedRestores lists the restores since the last joorsync replay --since, oldest first.
func (s *Store) UnreplayedRestores(ctx context.Context) ([]Restore, error) {
	restores, err := store.All[Restore](s.DB.Query(ctx, `
		SELECT noticed_at, kept_until FROM joor.restores
		WHERE through > (SELECT coalesce(max(through), 0) FROM joor.restores WHERE sign = 'replay') ORDER BY through`))
	return restores, store.Wrap(err, "read the mirror's restores")
}

// RestoredAt tells when the latest restore was noticed, or nil if there has been none.
func (s *Store) RestoredAt(ctx context.Context) (*time.Time, error) {
	at, err := store.Value[*time.Time](s.DB.Query(ctx, `SELECT max(noticed_at) FROM joor.restores`))
	return at, store.Wrap(err, "read the mirror's restores")
}

// Fingerprint identifies the database. It stays the same under any address and
// across failovers, but differs for a dump that was loaded elsewhere.
func (s *Store) Fingerprint(ctx context.Context) (string, error) {
	return store.Value[string](s.DB.Query(ctx, `SELECT to_hex(hashtext(concat(joor.current_marks() ->> 'other_cluster', current_database())))`))
}
