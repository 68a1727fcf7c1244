package e2e

import (
	"context"
	"maps"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"joorsync/internal/joorsim"
)

// faultReader keeps a copy of the catalog by following joor.changes, as a consumer would.
type faultReader struct {
	t    *testing.T
	db   *pgxpool.Pool
	stop func()

	cursor    int64
	seen      []int64
	snapshots int
	copy      joorsim.Snapshot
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

// catchUp fetches the products that the new rows name, or all of them once it is
// told to start again. After an error nothing has moved.
func (r *faultReader) catchUp(ctx context.Context) error {
	var (
		expired bool
		head    int64
		seqs    []int64
		ids     []string
	)
	err := r.db.QueryRow(ctx, `
		SELECT (SELECT through > $1 FROM joor.changes_pruned), greatest(max(seq), (SELECT through FROM joor.changes_pruned), $1),
		       array_agg(seq), array_agg(product_id)
		FROM joor.changes WHERE seq > $1`, r.cursor).Scan(&expired, &head, &seqs, &ids)
	if err != nil || head == r.cursor {
		return err
	}
	if expired {
		ids = nil
	}
	live, err := joorsim.ReadMirror(ctx, r.db, "default", ids...)
	if err != nil {
		return err
	}
	if expired {
		clear(r.copy)
		r.snapshots++
	}
	for _, id := range ids {
		delete(r.copy, id)
	}
	maps.Copy(r.copy, live)
	r.cursor, r.seen = head, append(r.seen, seqs...)
	return nil
}

// requireRebuilt requires that the reader saw every row, holds the mirror's
// content, and was told to start again by nothing but failovers.
func (r *faultReader) requireRebuilt(mirror joorsim.Snapshot) {
	r.stop()
	require.NoError(r.t, r.catchUp(r.t.Context()))
	var (
		missed              []int64
		restores, failovers int
	)
	// Each failover begins a timeline. Two in quick succession may be noticed as one.
	require.NoError(r.t, r.db.QueryRow(r.t.Context(), `
		SELECT ARRAY(SELECT seq FROM joor.changes EXCEPT SELECT unnest($1::bigint[])), (SELECT count(*) FROM joor.restores),
		       ('x' || left(pg_walfile_name(pg_current_wal_lsn()), 8))::bit(32)::int - 1`, r.seen).Scan(&missed, &restores, &failovers))
	require.Empty(r.t, missed, "rows of joor.changes that the reader missed")
	require.LessOrEqual(r.t, restores, failovers, "restores on record")
	require.LessOrEqual(r.t, r.snapshots, restores, "times that the reader started again")

	// A new version_at with the same content is no change, so the feed does not announce it.
	for id, product := range r.copy {
		product.Version = mirror[id].Version
		r.copy[id] = product
	}
	require.Empty(r.t, joorsim.Compare(mirror, r.copy))
	r.t.Logf("the reader rebuilt the catalog from %d rows of joor.changes, and started again %d times in %d failovers", len(r.seen), r.snapshots, failovers)
}
