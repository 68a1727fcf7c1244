package calls

import (
	"context"

	"joorsync/internal/store"

	"github.com/jackc/pgx/v5"
)

// SyncError is a row of joor.sync_errors.
type SyncError struct {
	Account, Call, Kind           string
	HTTPStatus                    int // 0 if no reply came
	Code, Field, Message, Details string
}

// RecordErrors adds the entries of one failed call.
func (s *Store) RecordErrors(ctx context.Context, entries []SyncError) error {
	_, err := s.DB.CopyFrom(ctx, pgx.Identifier{"joor", "sync_errors"},
		[]string{"account", "call", "kind", "http_status", "code", "field", "message", "details"},
		pgx.CopyFromSlice(len(entries), func(i int) ([]any, error) {
			e := entries[i]
			return []any{e.Account, e.Call, e.Kind, e.HTTPStatus, e.Code, e.Field, e.Message, e.Details}, nil
		}))
	return store.Wrap(err, "record JOOR's errors")
}
