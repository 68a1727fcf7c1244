package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"joorsync/internal/catalog"
)

// Inbox keeps the deliveries that Temporal could not take at once. It has a
// pool of its own and touches no table of the mirror, so no catalog lock can block it.
type Inbox struct {
	database
	queue chan put // unbuffered, so that a caller who gives up takes its body along
	stop  context.CancelFunc
}

// put is a delivery that waits for the next group commit.
type put struct {
	catalog.Delivery
	done chan error
}

const (
	groupRows    = 512
	groupBytes   = 4 << 20
	soloBytes    = 1 << 20 // a larger body is written by itself, so that it delays no other
	groupTimeout = 4 * time.Second
)

// OpenInbox is like Open, for the inbox.
func OpenInbox(url string, conns int32) (*Inbox, error) {
	db, err := openDatabase(inboxSchema, url, conns)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	in := &Inbox{database: db, queue: make(chan put), stop: stop}
	go in.commitGroups(ctx)
	return in, nil
}

// Close stops the inbox. Call it once no Put is in progress.
func (in *Inbox) Close() {
	in.stop()
	in.database.Close()
}

// Ping checks that a delivery could be stored: the table exists and is writable.
func (in *Inbox) Ping(ctx context.Context) error {
	_, err := in.pool.Exec(ctx, `INSERT INTO joor.inbox (size) SELECT 0 WHERE false`)
	return err
}

// Put stores a delivery, and returns nil once it is committed. A repeat is no
// error, and counts only if it arrived earlier. Calls that overlap share one commit.
//
// If ctx ends first the delivery may still be stored, so do not reuse its body.
func (in *Inbox) Put(ctx context.Context, d catalog.Delivery) error {
	p := put{d, make(chan error, 1)}
	if len(d.Body) > soloBytes {
		return in.insert(ctx, []put{p})
	}
	select {
	case in.queue <- p:
	case <-ctx.Done():
	}
	select {
	case err := <-p.done:
		return err
	case <-ctx.Done():
		return fmt.Errorf("write to the inbox: %w", ctx.Err())
	}
}

// commitGroups writes whatever queued up during the last commit as the next one.
func (in *Inbox) commitGroups(ctx context.Context) {
	for {
		var group []put
		select {
		case first := <-in.queue:
			group = in.gather(first)
		case <-ctx.Done():
			return
		}
		bounded, cancel := context.WithTimeout(ctx, groupTimeout)
		err := in.insert(bounded, group)
		cancel()
		for _, p := range group {
			p.done <- err
		}
	}
}

func (in *Inbox) gather(first put) []put {
	group := []put{first}
	for size := len(first.Body); len(group) < groupRows && size < groupBytes; {
		select {
		case next := <-in.queue:
			group, size = append(group, next), size+len(next.Body)
		default:
			return group
		}
	}
	return group
}

func (in *Inbox) insert(ctx context.Context, group []put) error {
	// Two ingresses that insert the same IDs in different orders would deadlock.
	slices.SortStableFunc(group, func(a, b put) int { return keyOf(a.Delivery).compare(keyOf(b.Delivery)) })
	var batch pgx.Batch // one implicit transaction
	for _, p := range group {
		batch.Queue(`
			INSERT INTO joor.inbox AS first (account, delivery_id, body_hash, received_at, size, body)
			VALUES ($1, $2, $3, $4, $5, coalesce($6, ''::bytea))
			ON CONFLICT (account, delivery_id, body_hash) DO UPDATE
			SET received_at = excluded.received_at, applied_at = NULL, started = false WHERE excluded.received_at < first.received_at`,
			p.Account, p.ID, p.BodyHash(), p.ReceivedAt, catalog.Size(p.Body), p.Body)
	}
	if err := in.pool.SendBatch(ctx, &batch).Close(); err != nil {
		return fmt.Errorf("write to the inbox: %w", err)
	}
	return nil
}

// Get returns the first copy of a delivery that came in through the inbox, or ErrNotFound.
func (in *Inbox) Get(ctx context.Context, account, deliveryID string) (catalog.Delivery, error) {
	return in.getDelivery(ctx, "joor.inbox", key{account, deliveryID})
}
