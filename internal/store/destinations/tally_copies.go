package destinations

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"joorsync/internal/store"
)

// Copy is what is known of one destination's copy of a product.
type Copy struct {
	Known        bool // the destination has a record of it
	Held         bool
	WaitingSince time.Time // zero unless something is to be sent or judged, even if it is not queued yet
	TakenAt      time.Time
	SetAsideAt   time.Time
	Reason       string
	Answer       string
}

// Copies returns each destination's Copy of a product, by ID.
func (s *Store) Copies(ctx context.Context, account, productID string) (map[int64]Copy, error) {
	rows, _ := s.DB.Query(ctx, `
		SELECT id, p.held IS NOT NULL, coalesce(held, false),
		       least(waiting_since, (
				SELECT min(changed_at) FROM joor.revisions
				WHERE (account, product_id) = ($1, $2) AND seq > through AND (accounts IS NULL OR $1 = ANY (accounts)))),
		       p.taken_at, set_aside_at, coalesce(p.reason, ''), coalesce(p.answer, '')
		FROM joor.destinations LEFT JOIN joor.destination_products AS p ON (destination, account, product_id) = (id, $1, $2)`, account, productID)
	var (
		id     int64
		c      Copy
		copies = map[int64]Copy{}
	)
	_, err := pgx.ForEachRow(rows, []any{
		&id, &c.Known, &c.Held, orZero(&c.WaitingSince), orZero(&c.TakenAt), orZero(&c.SetAsideAt), &c.Reason, &c.Answer,
	}, func() error {
		copies[id] = c
		return nil
	})
	return copies, store.Wrap(err, "read what the destinations hold of product %s", productID)
}
