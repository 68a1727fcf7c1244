// Package inbox keeps the deliveries that Temporal could not take at once, and what
// processes must share while the mirror is down. It has a pool of its own and touches
// no table of the mirror, so no lock on the catalog can block it.
package inbox

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"joorsync/internal/catalog"
	"joorsync/internal/store"
)

// Store is the inbox's database. It is safe for concurrent use.
type Store struct {
	*store.DB
	queue chan put // unbuffered, so that the body of a caller who gives up is not kept
	stop  context.CancelFunc
}

// put is a delivery that waits for the next group commit.
type put struct {
	catalog.Delivery
	done chan error
}

const (
	groupRows      = 512
	groupBytes     = 4 << 20
	maxGroupedBody = 1 << 20 // a larger body is written by itself, so that it delays no other
	groupTimeout   = 4 * time.Second
)

// Open is store.Open for the inbox.
func Open(url string, conns int32) (*Store, error) {
	db, err := store.Open(store.InboxSchema, url, conns)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	s := &Store{DB: db, queue: make(chan put), stop: stop}
	go s.commitGroups(ctx)
	return s, nil
}

// Close stops the inbox. Call it once no Put is in progress.
func (s *Store) Close() {
	s.stop()
	s.DB.Close()
}

// insertRows is the statement that stores deliveries, given a VALUES or SELECT for them.
func insertRows(rows string) string {
	return `
		INSERT INTO joor.inbox AS first (account, delivery_id, body_hash, received_at, size, body) ` + rows + `
		ON CONFLICT (account, delivery_id, body_hash) DO UPDATE
		SET received_at = excluded.received_at, applied_at = NULL, started = false WHERE excluded.received_at < first.received_at`
}

// Ping checks that a delivery could be stored, by running the statement of Put for no rows.
func (s *Store) Ping(ctx context.Context) error {
	_, err := s.Exec(ctx, insertRows(`SELECT '', '', 0, now(), 0, '' WHERE false`))
	return err
}

// Put stores a delivery, and returns nil once it is committed. A repeat is not an
// error, and is stored only if it arrived earlier. Calls that overlap share one commit.
//
// If ctx ends first the delivery may still be stored, so do not reuse its body.
func (s *Store) Put(ctx context.Context, d catalog.Delivery) error {
	p := put{d, make(chan error, 1)}
	if len(d.Body) > maxGroupedBody {
		return s.insert(ctx, []put{p})
	}
	select {
	case s.queue <- p:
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
func (s *Store) commitGroups(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case first := <-s.queue:
			group := s.gather(first)
			limited, cancel := context.WithTimeout(ctx, groupTimeout)
			err := s.insert(limited, group)
			cancel()
			for _, p := range group {
				p.done <- err
			}
		}
	}
}

func (s *Store) gather(first put) []put {
	group := []put{first}
	for size := len(first.Body); len(group) < groupRows && size < groupBytes; {
		select {
		case next := <-s.queue:
			group, size = append(group, next), size+len(next.Body)
		default:
			return group
		}
	}
	return group
}

func (s *Store) insert(ctx context.Context, group []put) error {
	// Two ingresses that insert the same IDs in different orders would deadlock.
	slices.SortStableFunc(group, func(a, b put) int { return store.KeyOf(a.Delivery).Compare(store.KeyOf(b.Delivery)) })
	insert := insertRows(`VALUES ($1, $2, $3, $4, $5, coalesce($6, ''::bytea))`)
	var batch pgx.Batch // one implicit transaction
	for _, p := range group {
		batch.Queue(insert, p.Account, p.ID, p.BodyHash(), p.ReceivedAt, catalog.Size(p.Body), p.Body)
	}
	return store.Wrap(s.SendBatch(ctx, &batch).Close(), "write to the inbox")
}

// Get returns the first copy of a delivery that came in through the inbox, or store.ErrNotFound.
func (s *Store) Get(ctx context.Context, account, deliveryID string) (catalog.Delivery, error) {
	ctx, cancel := s.WithTimeout(ctx, 0)
	defer cancel()
	return store.One[catalog.Delivery](s.Query(ctx, selectDeliveries+firstCopy, account, deliveryID))
}

const (
	selectDeliveries = `SELECT account, delivery_id, received_at, body, false FROM joor.inbox WHERE `
	firstCopy        = `account = $1 AND delivery_id = $2 ORDER BY received_at LIMIT 1`
)

// Entry is where a delivery stands in the inbox.
type Entry struct {
	ReceivedAt      time.Time  `json:"received_at"`
	AppliedAt       *time.Time `json:"applied_at"`
	WorkflowStarted bool       `json:"workflow_started"`
	BodyBytes       int        `json:"body_bytes"`
}

// Entry returns a delivery's entry, or nil if it has none.
func (s *Store) Entry(ctx context.Context, account, deliveryID string) (*Entry, error) {
	entry, err := store.Optional[Entry](s.Query(ctx, `
		SELECT received_at, applied_at, started, octet_length(body) FROM joor.inbox WHERE `+firstCopy, account, deliveryID))
	return entry, store.Wrap(err, "read the inbox")
}

// Prune removes up to limit rows that are applied, have their workflow, and are too old at now.
func (s *Store) Prune(ctx context.Context, now time.Time, limit int) (int, error) {
	return s.DeleteOld(ctx, "joor.inbox", "applied_at", now.Add(-store.BodyRetention), limit, `started`)
}
