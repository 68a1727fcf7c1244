package destinations

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"joorsync/internal/store"
)

const (
	lastRestore = `(SELECT coalesce(max(through), 0) FROM joor.restores)`
	// tryAtOnce ends a wait, since a person may have mended its cause.
	tryAtOnce = `not_before = now(), next_try = now(), edited_at = clock_timestamp()`
)

// Add stores a new destination with its secrets. It counts the products that it has queued.
func (s *Store) Add(ctx context.Context, name string, settings Settings, secrets Sealed) (queued int, err error) {
	if err := s.LookForRestore(ctx); err != nil {
		return 0, err
	}
	err = s.transact(ctx, func(tx pgx.Tx) error {
		d := Destination{Name: name, Settings: settings}
		d.ID, err = store.Value[int64](tx.Query(ctx, `
			INSERT INTO joor.destinations (name, definition, address, accounts, start_now, through, restore_seen)
			VALUES ($1, $2, $3, $4, $5, (SELECT greatest(max(seq), 0) FROM joor.revisions), `+lastRestore+`) RETURNING id`,
			name, settings.Definition, settings.Address, settings.Accounts, settings.StartNow))
		if err == nil {
			err = secrets.store(ctx, tx, name)
		}
		if err == nil && !settings.StartNow {
			queued, err = queueProducts(ctx, tx, d, JudgeAgain, nil)
		}
		return err
	})
	if store.HasCode(err, store.UniqueViolation) {
		return 0, fmt.Errorf("there is a destination %q already: change it with joorsync destination update", name)
	}
	return queued, store.Wrap(err, "add destination %s", name)
}

// Update changes a destination's settings and some of its secrets. The products that are
// set aside are tried again, and with requeue the others too. It counts what it has queued.
func (s *Store) Update(ctx context.Context, name string, settings Settings, secrets Sealed, requeue Requeue) (queued int, err error) {
	err = s.edit(ctx, name, func(tx pgx.Tx, d Destination) error {
		// What went through before says nothing about another URL or mapping.
		if _, err := tx.Exec(ctx, `
			UPDATE joor.destinations SET definition = $2, address = $3, accounts = $4, start_now = $5, batch_limit = 0,
			       taken_at = CASE WHEN NOT $6 THEN taken_at END
			WHERE id = $1`, d.ID, settings.Definition, settings.Address, settings.Accounts, settings.StartNow, requeue == SendAgain); err != nil {
			return err
		}
		if err := secrets.store(ctx, tx, name); err != nil {
			return err
		}
		if queued, err = retry(ctx, tx, d, nil); err != nil || requeue == NoRequeue {
			return err
		}
		if d.Settings = settings; d.StartNow {
			queued, err = judgeSentAgain(ctx, tx, d)
		} else {
			queued, err = queueProducts(ctx, tx, d, requeue, nil)
		}
		return err
	})
	return queued, err
}

// Pause stops the sending. Changes are still queued. Safe to call twice.
func (s *Store) Pause(ctx context.Context, name string) error {
	return s.edit(ctx, name, func(tx pgx.Tx, d Destination) error {
		_, err := tx.Exec(ctx, `UPDATE joor.destinations SET paused_at = coalesce(paused_at, now()) WHERE id = $1`, d.ID)
		return err
	})
}

// Resume ends a pause of any kind. After a restore it queues the catalog
// and its deletes again, except with start: now, and counts them.
func (s *Store) Resume(ctx context.Context, name string) (queued int, err error) {
	if err := s.LookForRestore(ctx); err != nil {
		return 0, err
	}
	err = s.edit(ctx, name, func(tx pgx.Tx, d Destination) error {
		restored := !d.RestoredAt.IsZero()
		_, err := tx.Exec(ctx, `
			UPDATE joor.destinations SET paused_at = NULL, pause_reason = '', `+tryAtOnce+`,
			       restore_seen = CASE WHEN $2 THEN `+lastRestore+` ELSE restore_seen END, version = version + $2::int
			WHERE id = $1`, d.ID, restored)
		if err == nil && restored && !d.StartNow {
			queued, err = queueProducts(ctx, tx, d, afterRestore, nil)
		}
		return err
	})
	return queued, err
}

// Retry ends a wait, and has the products that failed tried at once: all, or those with
// one of some IDs. It counts them.
func (s *Store) Retry(ctx context.Context, name string, productIDs []string) (queued int, err error) {
	err = s.edit(ctx, name, func(tx pgx.Tx, d Destination) error {
		queued, err = retry(ctx, tx, d, productIDs)
		return err
	})
	return queued, err
}

func retry(ctx context.Context, tx pgx.Tx, d Destination, productIDs []string) (int, error) {
	return store.Affected(tx.Exec(ctx, `
		WITH awake AS (UPDATE joor.destinations SET `+tryAtOnce+` WHERE id = $1)
		UPDATE joor.destination_products SET due_at = least(due_at, now())
		WHERE destination = $1 AND due_at IS NOT NULL AND reason <> '' AND ($2::text[] IS NULL OR product_id = ANY ($2))`, d.ID, productIDs))
}

// Resend queues the catalog and its deletes again, whatever the destination has acknowledged:
// all, or the products with one of some IDs. It counts them.
func (s *Store) Resend(ctx context.Context, name string, productIDs []string) (queued int, err error) {
	err = s.edit(ctx, name, func(tx pgx.Tx, d Destination) error {
		queued, err = queueProducts(ctx, tx, d, SendAgain, productIDs)
		return err
	})
	return queued, err
}

// Remove forgets a destination, its secrets and what it holds. Nothing is sent to it.
func (s *Store) Remove(ctx context.Context, name string) error {
	return s.edit(ctx, name, func(tx pgx.Tx, d Destination) error {
		_, err := tx.Exec(ctx, `
			WITH products AS (DELETE FROM joor.destination_products WHERE destination = $1)
			DELETE FROM joor.destinations WHERE id = $1`, d.ID)
		return err
	})
}
