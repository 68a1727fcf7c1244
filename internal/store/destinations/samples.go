package destinations

import (
	"context"
	"iter"

	"github.com/jackc/pgx/v5"

	"joorsync/internal/destination"
	"joorsync/internal/store"
)

// SampleQuery says which real changes to try a definition on.
type SampleQuery struct {
	Type       destination.Type // Created stands for the live products as they are now
	Accounts   []string         // nil for all
	ProductIDs []string         // nil for any
	Limit      int
}

const (
	sampled = `($1::text[] IS NULL OR account = ANY ($1)) AND ($2::text[] IS NULL OR product_id = ANY ($2))`

	// The order is the same each time, and spreads a small sample over the whole catalog.
	selectLiveSamples = `
		SELECT account, product_id, (SELECT max(revision) FROM joor.revisions AS r WHERE (r.account, r.product_id) = (p.account, p.product_id))
		FROM (SELECT account, product_id FROM joor.products WHERE ` + sampled + ` ORDER BY hashtext(product_id), account LIMIT $3) AS p`

	// Without a bound, looking for a kind of change that never happens would read the whole history.
	selectChangeSamples = `
		SELECT account, product_id, revision FROM joor.revisions
		WHERE ` + sampled + ` AND seq > CASE WHEN $2 IS NULL THEN (SELECT greatest(max(seq) - 200000, 0) FROM joor.revisions) ELSE 0 END
		  AND changed_at > (SELECT begins_at FROM joor.history_start) AND live = $4 AND live = (parts & 32 = 0)
		ORDER BY seq DESC LIMIT $3`
)

// Samples yields products as they would wait for a destination: live ones that it has never been
// sent, or else the latest updates or deletes, for one that was up to date until each. It writes nothing.
func (s *Store) Samples(ctx context.Context, q SampleQuery) iter.Seq2[destination.Waiting, error] {
	const chunk, chunkBytes = 50, 8 << 20
	return func(yield func(destination.Waiting, error) bool) {
		samples, err := s.findSamples(ctx, q)
		for err == nil && len(samples) > 0 {
			var loaded int
			if loaded, err = s.load(ctx, samples[:min(len(samples), chunk)], Ask{Bytes: chunkBytes}); err != nil {
				break
			}
			for i := range loaded {
				if !yield(samples[i], nil) {
					return
				}
				samples[i] = destination.Waiting{} // frees its content
			}
			samples = samples[loaded:]
		}
		if err != nil {
			yield(destination.Waiting{}, store.Wrap(err, "read some products to try"))
		}
	}
}

func (s *Store) findSamples(ctx context.Context, q SampleQuery) ([]destination.Waiting, error) {
	query, args := selectLiveSamples, []any{store.PlanAnew, q.Accounts, q.ProductIDs, q.Limit}
	if q.Type != destination.Created {
		query, args = selectChangeSamples, append(args, q.Type == destination.Updated)
	}
	rows, _ := s.DB.Query(ctx, query, args...)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (w destination.Waiting, err error) {
		err = row.Scan(&w.Account, &w.ID, &w.Latest)
		if w.Revision = w.Latest; q.Type != destination.Created {
			w.Revision, w.Held, w.Assumed = w.Latest-1, true, true
		}
		return w, err
	})
}
