package destinations

import (
	"context"

	"joorsync/internal/store"
)

// Untaken counts an account's products with a change that a destination has yet to take, whether or not
// that is queued. One that is set aside counts only until its latest change has been tried.
//
// A paused destination is not waited for over products that it cannot be holding. One that
// is running is, since a worker may have read such a product and be about to send it.
func (s *Store) Untaken(ctx context.Context, d Destination, account string) (int, error) {
	n, err := store.Value[int](s.DB.Query(ctx, `
		SELECT count(*) FROM (
			SELECT product_id FROM joor.destination_products
			WHERE destination = $1 AND account = $2 AND due_at IS NOT NULL
			  AND (set_aside_at IS NULL OR due_at <= joor.change_due_at(now())) AND (held OR owed <> 0 OR NOT $3)
			UNION
			SELECT product_id FROM joor.revisions
			WHERE $4 AND account = $2 AND seq > (SELECT through FROM joor.destinations WHERE id = $1)) AS untaken`,
		store.PlanAnew, d.ID, account, d.Paused(), d.Covers(account)))
	return n, store.Wrap(err, "count what destination %s has yet to take of account %s", d.Name, account)
}
