package inbox

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"joorsync/internal/store"

	"github.com/jackc/pgx/v5"
)

// ErrNoticesHeld says that another process is sending to the recipient.
var ErrNoticesHeld = errors.New("another process holds the notices")

// HoldNotices returns the record of what a recipient has been told, and keeps
// it from other holders until SaveNotices, or at most for the given time.
func (s *Store) HoldNotices(ctx context.Context, recipient, holder string, limit time.Duration) (told json.RawMessage, err error) {
	err = s.QueryRow(ctx, `
		INSERT INTO joor.notices AS old (recipient, held_by, held_until) VALUES ($1, $2, now() + $3::interval)
		ON CONFLICT (recipient) DO UPDATE SET held_by = excluded.held_by, held_until = excluded.held_until
		WHERE old.held_until <= now() OR old.held_by = excluded.held_by
		RETURNING told`, recipient, holder, limit).Scan(&told)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, ErrNoticesHeld
	}
	return told, store.Wrap(err, "read joor.notices")
}

// SaveNotices replaces the record and ends the hold, unless another holder has taken over.
func (s *Store) SaveNotices(ctx context.Context, recipient, holder string, told json.RawMessage) error {
	tag, err := s.Exec(ctx, `
		UPDATE joor.notices SET told = $3, held_until = now() WHERE recipient = $1 AND held_by = $2`, recipient, holder, told)
	if err == nil && tag.RowsAffected() == 0 {
		return ErrNoticesHeld
	}
	return store.Wrap(err, "write joor.notices")
}
