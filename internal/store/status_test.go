package store_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/store/inbox"
	"joorsync/internal/testenv"
)

// It asks PostgreSQL how many rows were read, which unlike a time is exact.
func TestStatusReadsNoFinishedDelivery(t *testing.T) {
	t.Parallel()
	url, ctx := testenv.Database(t), t.Context()
	mirror := testenv.MirrorAt(t, url)
	inbox, err := inbox.Open(url, 1)
	require.NoError(t, err)
	t.Cleanup(inbox.Close)
	require.NoError(t, inbox.Migrate(ctx))
	db := testenv.Pool(t, url)
	_, err = db.Exec(ctx, `
		INSERT INTO joor.ledger (account, delivery_id, outcome, received_at, result)
		SELECT 'default', n, CASE WHEN n <= 3 THEN 'failed' ELSE 'applied' END, now(), '{}' FROM generate_series(1, 5000) AS n;
		INSERT INTO joor.inbox (account, delivery_id, received_at, applied_at, started, size, body)
		SELECT 'default', n, now(), CASE WHEN n > 1 THEN now() END, n > 3, 0, '' FROM generate_series(1, 5000) AS n;
		ANALYZE joor.ledger, joor.inbox`)
	require.NoError(t, err)

	failures, err := mirror.Deliveries.CountFailed(ctx, "default")
	require.NoError(t, err)
	require.Equal(t, 3, failures.Deliveries)
	backlog, err := inbox.Backlog(ctx)
	require.NoError(t, err)
	require.Equal(t, 1, backlog.Unapplied.Deliveries)
	require.Equal(t, 2, backlog.AwaitingWorkflow.Deliveries)
	mirror.Close() // a connection reports its reads when it ends
	inbox.Close()

	for _, table := range []string{"ledger", "inbox"} {
		var read int
		testenv.Eventually(t, func() error {
			err := db.QueryRow(ctx, `SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_user_tables WHERE relname = $1`, table).Scan(&read)
			if err == nil && read < 3 {
				err = fmt.Errorf("the reads of %s are not reported yet", table)
			}
			return err
		})
		require.Less(t, read, 20, table)
	}
}
