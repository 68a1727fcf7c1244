package destinations

import (
	"context"

	"github.com/jackc/pgx/v5"

	"joorsync/internal/catalog"
	"joorsync/internal/destination"
	"joorsync/internal/store"
)

// Ask says how much of a destination's queue to read.
type Ask struct {
	Products, Bytes int
	EveryChange     bool
	Except          []*destination.Turn // products that are being sent
}

// Waiting returns the products whose turn has come, and reports whether those are all. While nothing goes through, it
// takes first those that have not failed yet, the newest first, since the head of the queue may be what is wrong.
func (s *Store) Waiting(ctx context.Context, d Destination, ask Ask) (waiting []destination.Waiting, all bool, err error) {
	order := `due_at`
	if d.Failing() {
		order = `set_aside_at IS NOT NULL, reason <> '', CASE WHEN reason = '' THEN waiting_since END DESC, random()`
	}
	var accounts, ids []string
	for _, t := range ask.Except {
		accounts, ids = append(accounts, t.Account), append(ids, t.ID)
	}
	waiting, err = read(ctx, s, scanWaiting, `
		SELECT account, product_id, waiting_since, latest, held, assumed, wanted, revision, next, owed, seq, attempt,
		       taken_at, failed_at, set_aside_at, reason, answer
		FROM joor.destination_products
		WHERE destination = $1 AND due_at <= now() AND (account, product_id) NOT IN (SELECT * FROM unnest($3::text[], $4::text[]))
		ORDER BY `+order+` LIMIT $2`, d.ID, ask.Products, accounts, ids)
	loaded := 0
	if err == nil && len(waiting) > 0 {
		loaded, err = s.load(ctx, waiting, ask)
	}
	return waiting[:loaded], loaded == len(waiting) && loaded < ask.Products, store.Wrap(err, "read what waits for destination %s", d.Name)
}

func scanWaiting(row pgx.CollectableRow) (w destination.Waiting, err error) {
	var owed int16
	err = row.Scan(&w.Account, &w.ID, &w.Since, &w.Latest, &w.Held, &w.Assumed, &w.Wanted, &w.Revision, &w.Next, &owed, &w.Seq, &w.Attempt,
		orZero(&w.TakenAt), orZero(&w.FailedAt), orZero(&w.SetAsideAt), &w.Reason, &w.Answer)
	w.Owed = catalog.Parts(owed)
	return w, err
}

// EachHeld calls do with each live product that a destination has been sent and holds, as the mirror has it now.
func (s *Store) EachHeld(ctx context.Context, d Destination, do func(destination.Product) error) error {
	rows, _ := s.DB.Query(ctx, `
		SELECT account, product_id, core::text, images::text, colors::text, prices::text, collections::text
		FROM joor.destination_products JOIN joor.products USING (account, product_id) WHERE destination = $1 AND held AND seq > 0`, d.ID)
	var p destination.Product
	c := &p.Content
	_, err := pgx.ForEachRow(rows, []any{&p.Account, &p.ID, &c[0], &c[1], &c[2], &c[3], &c[4]}, func() error { return do(p) })
	return store.Wrap(err, "read what destination %s holds", d.Name)
}
