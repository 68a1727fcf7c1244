package store

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

// SyncError is a row of joor.sync_errors.
type SyncError struct {
	Account    string    `json:"account"`
	OccurredAt time.Time `json:"occurred_at"` // set by the database
	Call       string    `json:"call"`
	Kind       string    `json:"kind"`
	HTTPStatus int       `json:"http_status"` // 0: no reply
	Code       string    `json:"code"`
	Field      string    `json:"field"`
	Message    string    `json:"message"`
	Details    string    `json:"details"`
}

// RecordSyncErrors adds the entries of one failed call.
func (s *Store) RecordSyncErrors(ctx context.Context, entries []SyncError) error {
	_, err := s.pool.CopyFrom(ctx, pgx.Identifier{"joor", "sync_errors"},
		[]string{"account", "call", "kind", "http_status", "code", "field", "message", "details"},
		pgx.CopyFromSlice(len(entries), func(i int) ([]any, error) {
			e := entries[i]
			return []any{e.Account, e.Call, e.Kind, e.HTTPStatus, e.Code, e.Field, e.Message, e.Details}, nil
		}))
	if err != nil {
		return fmt.Errorf("record JOOR's errors: %w", err)
	}
	return nil
}

// SyncErrors returns an account's latest errors, newest first.
func (s *Store) SyncErrors(ctx context.Context, account string, limit int) ([]SyncError, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT account, occurred_at, call, kind, http_status, code, field, message, details
		FROM joor.sync_errors WHERE account = $1 ORDER BY id DESC LIMIT $2`, account, limit)
	entries, err := pgx.CollectRows(rows, pgx.RowToStructByPos[SyncError])
	if err != nil {
		return nil, fmt.Errorf("read the sync errors of account %s: %w", account, err)
	}
	return entries, nil
}

// PruneSyncErrors deletes up to limit errors that are too old at now.
func (s *Store) PruneSyncErrors(ctx context.Context, now time.Time, limit int) (int, error) {
	return s.prune(ctx, "joor.sync_errors", `
		DELETE FROM joor.sync_errors WHERE id = ANY (ARRAY(
			SELECT id FROM joor.sync_errors WHERE occurred_at < $1 ORDER BY occurred_at LIMIT $2))`,
		now.Add(-BodyRetention), limit)
}
