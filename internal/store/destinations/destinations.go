// Package destinations stores the destinations, and for each what it holds and
// what it still has to be sent. Migration 10 explains the tables.
package destinations

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"joorsync/internal/destination"
	"joorsync/internal/store"
)

// Store is the destinations in the mirror.
type Store struct{ DB *store.DB }

// Settings is what a person has said about a destination.
type Settings struct {
	Definition string   // as it was written
	Address    string   // the URL, without what may be secret
	Accounts   []string // nil for all
	StartNow   bool
}

// Covers reports whether the destination is for an account.
func (s Settings) Covers(account string) bool {
	return s.Accounts == nil || slices.Contains(s.Accounts, account)
}

// Destination is a row of joor.destinations.
type Destination struct {
	ID      int64
	Name    string
	Nonce   string
	AddedAt time.Time
	Settings
	EditedAt time.Time // when a person last changed it or ended its wait
	Version  int64
	destination.Pace

	RestoreSeen int64
	RestoredAt  time.Time // when a restore was noticed that nobody has resumed it after; otherwise zero
	PausedAt    time.Time // by a person or by the receiver
	PauseReason string    // the receiver's answer; empty if a person paused it

	Now    time.Time // by the database's clock, which all the times go by
	Behind bool      // the history has changes that are not queued yet
	Due    bool      // a product's turn has come
	Tended bool      // a workflow is sending to it, or is about to
}

// Paused reports whether nothing is sent until a person resumes it.
func (d Destination) Paused() bool { return !d.PausedAt.IsZero() || !d.RestoredAt.IsZero() }

// Scope is the destination as the rule needs it.
func (d Destination) Scope() destination.Scope {
	return destination.Scope{Covers: d.Covers, Version: d.Version, SeqFloor: d.RestoreSeen}
}

const selectDestinations = `
	SELECT id, name, nonce::text, added_at, definition, address, accounts, start_now, edited_at, version,
	       not_before, next_try, taken_at, failing_since, failures, batch_limit, reason, answer,
	       restore_seen, (SELECT min(noticed_at) FROM joor.restores AS r WHERE r.through > restore_seen), paused_at, pause_reason,
	       now(), coalesce((SELECT max(seq) FROM joor.revisions) > through, false),
	       coalesce((SELECT min(due_at) FROM joor.destination_products WHERE destination = id) <= now(), false),
	       lease_until > now() OR now() BETWEEN expected_at - interval '100 ms' AND expected_at + interval '2 s'
	FROM joor.destinations`

func scan(row pgx.CollectableRow) (d Destination, err error) {
	err = row.Scan(&d.ID, &d.Name, &d.Nonce, &d.AddedAt, &d.Definition, &d.Address, &d.Accounts, &d.StartNow, &d.EditedAt, &d.Version,
		&d.NotBefore, &d.NextTry, orZero(&d.TakenAt), orZero(&d.FailingSince), &d.Failures, &d.BatchLimit, &d.Reason, &d.Answer,
		&d.RestoreSeen, orZero(&d.RestoredAt), orZero(&d.PausedAt), &d.PauseReason, &d.Now, &d.Behind, &d.Due, &d.Tended)
	return d, err
}

// orZero scans NULL as the zero time.
func orZero(t *time.Time) *zeronull.Timestamptz { return (*zeronull.Timestamptz)(t) }

// All returns the destinations, by name.
func (s *Store) All(ctx context.Context) ([]Destination, error) {
	all, err := read(ctx, s, scan, selectDestinations+` ORDER BY name`)
	return all, store.Wrap(err, "read the destinations")
}

// ErrNoSuch is in the error for a name that no destination has.
var ErrNoSuch = errors.New("there is no destination")

// Get returns one destination.
func (s *Store) Get(ctx context.Context, name string) (Destination, error) {
	found, err := read(ctx, s, scan, selectDestinations+` WHERE name = $1`, name)
	return named(name, found, err)
}

func named(name string, found []Destination, err error) (Destination, error) {
	switch {
	case err != nil:
		return Destination{}, store.Wrap(err, "read destination %s", name)
	case len(found) == 0:
		return Destination{}, fmt.Errorf("%w %q: see joorsync destination list", ErrNoSuch, name)
	}
	return found[0], nil
}

// edit calls change in a transaction that has locked the destination. The products' rows then say what may have been sent.
func (s *Store) edit(ctx context.Context, name string, change func(tx pgx.Tx, d Destination) error) error {
	return s.transact(ctx, func(tx pgx.Tx) error {
		rows, _ := tx.Query(ctx, selectDestinations+` WHERE name = $1 FOR UPDATE`, name)
		found, err := pgx.CollectRows(rows, scan)
		d, err := named(name, found, err)
		if err != nil {
			return err
		}
		if err = recordUnanswered(ctx, tx, d.ID); err == nil {
			err = change(tx, d)
		}
		return store.Wrap(err, "change destination %s", name)
	})
}

const lookForRestore = `SELECT joor.check_feed()`

// LookForRestore makes sure that a copy of the mirror knows itself as one, which pauses its destinations.
func (s *Store) LookForRestore(ctx context.Context) error {
	_, err := s.DB.Exec(ctx, lookForRestore)
	return store.Wrap(err, "look for a restore of the mirror")
}
