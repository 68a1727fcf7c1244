package e2e

import (
	"context"
	"maps"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"joorsync/internal/joorsim"
)

// faultReader keeps a copy of the catalog by following joor.changes, as a consumer would.
type faultReader struct {
	t    *testing.T
	db   *pgxpool.Pool
	stop func()

	cursor int64
	rows   int
	copy   joorsim.Snapshot
}

func startFeedReader(t *testing.T, db *pgxpool.Pool) *faultReader {
	ctx, cancel := context.WithCancel(t.Context())
	var following sync.WaitGroup
	r := &faultReader{t: t, db: db, copy: joorsim.Snapshot{}, stop: func() { cancel(); following.Wait() }}
	following.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
			_ = r.catchUp(ctx) // PostgreSQL is down at times
		}
	})
	t.Cleanup(r.stop)
	return r
}

// catchUp fetches the products that the new rows name. After an error nothing has moved.
func (r *faultReader) catchUp(ctx context.Context) error {
	var (
		cursor = r.cursor
		id     string
		ids    []string
	)
	rows, _ := r.db.Query(ctx, `SELECT seq, product_id FROM joor.changes WHERE seq > $1 ORDER BY seq`, r.cursor)
	_, err := pgx.ForEachRow(rows, []any{&cursor, &id}, func() error {
		ids = append(ids, id)
		return nil
	})
	if err != nil || ids == nil {
		return err
	}
	live, err := joorsim.ReadMirror(ctx, r.db, "default", ids...)
	if err != nil {
		return err
	}
	for _, id := range ids {
		delete(r.copy, id)
	}
	maps.Copy(r.copy, live)
	r.cursor, r.rows = cursor, r.rows+len(ids)
	return nil
}

// requireRebuilt requires that the reader saw every row and holds the mirror's content.
func (r *faultReader) requireRebuilt(mirror joorsim.Snapshot) {
	r.stop()
	require.NoError(r.t, r.catchUp(r.t.Context()))
	var rows int
	require.NoError(r.t, r.db.QueryRow(r.t.Context(), `SELECT count(*) FROM joor.changes`).Scan(&rows))
	require.Equal(r.t, rows, r.rows, "rows of joor.changes that the reader saw")

	// A new version_at with the same content is no change, so the feed does not announce it.
	for id, product := range r.copy {
		product.Version = mirror[id].Version
		r.copy[id] = product
	}
	require.Empty(r.t, joorsim.Compare(mirror, r.copy))
	r.t.Logf("the reader rebuilt the catalog from %d rows of joor.changes", rows)
}
