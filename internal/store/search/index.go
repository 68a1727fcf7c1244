package search

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"joorsync/internal/store"
)

// Index keeps joor.search in step with the history. Doing that in each change's
// transaction would take longer than the change itself.
type Index struct{ DB *store.DB }

// Backlog is the changes that the index does not have yet.
type Backlog struct {
	Waiting    bool
	Age        time.Duration // of the oldest
	LastSecond int           // how many came in the last second, counted up to a thousand
}

// Backlog costs a few index probes, and writes nothing.
func (x *Index) Backlog(ctx context.Context) (Backlog, error) {
	backlog, err := store.One[Backlog](x.DB.Query(ctx, `
		SELECT oldest IS NOT NULL, coalesce(now() - oldest, '0'),
		       (SELECT count(*) FROM (SELECT FROM joor.revisions WHERE changed_at > now() - interval '1 s' ORDER BY changed_at LIMIT 1000) AS recent)
		FROM (SELECT (SELECT changed_at FROM joor.revisions WHERE seq > through ORDER BY seq LIMIT 1) FROM joor.search_progress) AS b (oldest)`))
	return backlog, store.Wrap(err, "read how far the search index is")
}

// Advance indexes the next few changes, and reports whether more may be waiting.
// It does nothing while another process is at it.
func (x *Index) Advance(ctx context.Context) (more bool, err error) {
	ctx, cancel := x.DB.WithTimeout(ctx, 32<<20)
	defer cancel()
	err = pgx.BeginTxFunc(ctx, x.DB, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
		through, err := store.Value[int64](tx.Query(ctx, `
			SELECT through FROM joor.search_progress, set_config('idle_in_transaction_session_timeout', '30s', true) FOR UPDATE OF search_progress SKIP LOCKED`))
		if errors.Is(err, store.ErrNotFound) {
			return nil
		} else if err != nil {
			return err
		}
		more, err = advance(ctx, tx, through)
		return err
	})
	return more, store.Wrap(err, "update the search index")
}

func advance(ctx context.Context, tx pgx.Tx, through int64) (bool, error) {
	const maxChanges = 500
	type change struct {
		Seq int64
		store.Key
		IsLast bool // of its product. If not, the product is indexed when the later one's turn comes
	}
	changes, err := store.All[change](tx.Query(ctx, `
		SELECT seq, account, product_id,
		       seq = (SELECT seq FROM joor.revisions WHERE (account, product_id) = (r.account, r.product_id) AND seq IS NOT NULL ORDER BY revision DESC LIMIT 1)
		FROM joor.revisions AS r WHERE seq > $1 ORDER BY seq LIMIT $2`, through, maxChanges))
	if err != nil || len(changes) == 0 {
		return false, err
	}
	var (
		keys []store.Key
		seqs []int64
	)
	for _, c := range changes {
		if through = c.Seq; c.IsLast {
			keys, seqs = append(keys, c.Key), append(seqs, c.Seq)
		}
	}
	found, done, err := load(ctx, tx, keys, LiveOrDeleted, time.Time{}, maxBytesAtOnce)
	if err != nil {
		return false, err
	} else if done < len(keys) {
		through = seqs[done-1]
	}

	var writes pgx.Batch
	for _, p := range found {
		text, err := p.Text()
		if err != nil {
			return false, err
		}
		writes.Queue(`
			INSERT INTO joor.search AS old (account, product_id, collections, words) VALUES ($1, $2, $3, $4)
			ON CONFLICT (account, product_id) DO UPDATE SET collections = $3, words = $4 WHERE (old.collections, old.words) <> ($3, $4)`,
			p.Account, p.ProductID, text.CollectionKeys(), []byte(text.Words))
	}
	writes.Queue(`UPDATE joor.search_progress SET through = $1`, through)
	return len(changes) == maxChanges || done < len(keys), tx.SendBatch(ctx, &writes).Close()
}
