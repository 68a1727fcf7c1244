package inbox

import (
	"context"
	"errors"

	"joorsync/internal/store"
)

// Queue is the deliveries that wait for one step.
type Queue struct {
	Deliveries int     `json:"deliveries"`  // up to store.CountLimit
	AgeSeconds float64 `json:"age_seconds"` // since the first in line arrived; 0 if there is none
}

// Backlog is the inbox's unfinished work, for all accounts together.
type Backlog struct {
	Unapplied        Queue `json:"unapplied"`         // not in the mirror yet
	AwaitingWorkflow Queue `json:"awaiting_workflow"` // in the mirror, but not in the Temporal UI yet
}

// Backlog measures what is pending. It reads partial indexes, so finished rows cost nothing.
func (s *Store) Backlog(ctx context.Context) (b Backlog, err error) {
	if b.Unapplied, err = s.measure(ctx, `applied_at IS NULL`); err == nil {
		b.AwaitingWorkflow, err = s.measure(ctx, `applied_at IS NOT NULL AND NOT started`)
	}
	if store.HasCode(err, store.UndefinedTable) {
		return b, errors.New("the inbox has no table yet: run joorsync migrate")
	}
	return b, store.Wrap(err, "measure the inbox")
}

func (s *Store) measure(ctx context.Context, condition string) (Queue, error) {
	return store.One[Queue](s.Query(ctx, `
		SELECT count(*), greatest(extract(epoch FROM now() - min(received_at)), 0)::float8
		FROM (SELECT received_at FROM joor.inbox WHERE `+condition+` ORDER BY seq LIMIT $1) AS waiting`, store.CountLimit))
}
