package store_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"joorsync/internal/catalog"
	"joorsync/internal/store"
	"joorsync/internal/store/deliveries"
	"joorsync/internal/store/inbox"
	"joorsync/internal/testenv"
)

func unapplied(t *testing.T, inbox *inbox.Store) (all []catalog.Delivery, batches int) {
	t.Helper()
	for after := int64(0); ; batches++ {
		batch, last, err := inbox.Unapplied(t.Context(), after)
		require.NoError(t, err)
		if len(batch) == 0 {
			return all, batches
		}
		all, after = append(all, batch...), last
	}
}

func TestTheInboxKeepsEachDeliveryOnceAndReadsInBoundedBatches(t *testing.T) {
	t.Parallel()
	inbox := testenv.Inbox(t)
	var (
		want    []catalog.Delivery
		senders errgroup.Group
	)
	for i := range 100 {
		d := renaming(fmt.Sprint("d", i), i, 1)
		if i < 3 {
			d.Body = bytes.Repeat([]byte{byte(i)}, 5<<20)
		}
		want = append(want, d)
		for range 2 {
			senders.Go(func() error { return inbox.Put(t.Context(), d) })
		}
	}
	require.NoError(t, senders.Wait())
	later := want[50]
	later.ReceivedAt = later.ReceivedAt.Add(time.Second)
	require.NoError(t, inbox.Put(t.Context(), later), "a later repeat changes nothing")

	got, batches := unapplied(t, inbox)
	require.ElementsMatch(t, want, got)
	require.Greater(t, batches, 1)
}

func TestAnEarlierCopyMakesARowPendingAgainEvenWhileItIsApplied(t *testing.T) {
	t.Parallel()
	ctx, inbox := t.Context(), testenv.Inbox(t)
	late, early := renaming("a", 1, 9), renaming("a", 1, 9)
	early.ReceivedAt = early.ReceivedAt.Add(-time.Second)
	require.NoError(t, inbox.Put(ctx, late))
	read, _ := unapplied(t, inbox)
	require.NoError(t, inbox.Put(ctx, early))
	require.NoError(t, inbox.MarkApplied(ctx, read, []deliveries.Receipt{{}}))

	got, _ := unapplied(t, inbox)
	require.Equal(t, []catalog.Delivery{early}, got)
}

func TestARowIsPendingUntilItIsAppliedAndHasItsWorkflow(t *testing.T) {
	t.Parallel()
	ctx, inbox := t.Context(), testenv.Inbox(t)
	requireState := func(pending bool, prunable int) {
		t.Helper()
		got, err := inbox.Pending(ctx)
		require.NoError(t, err)
		require.Equal(t, pending, got)
		pruned, err := inbox.Prune(ctx, time.Now().Add(store.BodyRetention+time.Hour), 10)
		require.NoError(t, err)
		require.Equal(t, prunable, pruned)
	}
	batch := []catalog.Delivery{renaming("a", 1, 1)}
	requireState(false, 0)
	require.NoError(t, inbox.Put(ctx, batch[0]))
	requireState(true, 0)

	require.NoError(t, inbox.MarkApplied(ctx, batch, []deliveries.Receipt{{Postponed: true}}))
	testenv.Eventually(t, func() error {
		if left, _ := unapplied(t, inbox); len(left) == 0 {
			return errors.New("the busy row has not come due again")
		}
		return nil
	})
	require.NoError(t, inbox.MarkApplied(ctx, batch, []deliveries.Receipt{{Headline: "a headline"}}))
	requireState(true, 0)

	drained, err := inbox.Unstarted(ctx, 10)
	require.NoError(t, err)
	require.Equal(t, "a headline", drained[0].Headline)
	require.NoError(t, inbox.MarkStarted(ctx, drained))
	requireState(false, 1)
}

func TestAPassReadsEachRowOnceBeforeTheTableHasStatistics(t *testing.T) {
	t.Parallel()
	const backlog = 3000
	url, ctx := testenv.Database(t), t.Context()
	inbox, err := inbox.Open(url, 1)
	require.NoError(t, err)
	t.Cleanup(inbox.Close)
	require.NoError(t, inbox.Migrate(ctx))
	db := testenv.Pool(t, url)
	_, err = db.Exec(ctx, `
		INSERT INTO joor.inbox (account, delivery_id, received_at, size, body)
		SELECT 'default', n, now(), 1500, repeat('x', 1500)::bytea FROM generate_series(1, $1) AS n`, backlog)
	require.NoError(t, err)

	all, _ := unapplied(t, inbox)
	require.Len(t, all, backlog)
	inbox.Close() // a connection reports its reads when it ends
	var read int
	testenv.Eventually(t, func() error {
		err := db.QueryRow(ctx, `SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_user_tables WHERE relname = 'inbox'`).Scan(&read)
		if err == nil && read < backlog {
			err = errors.New("the reads are not reported yet")
		}
		return err
	})
	require.Less(t, read, backlog*11/10)
}

func TestTheInboxIsNotReadyUntilItsMigrationsHaveMadeWhatPutNeeds(t *testing.T) {
	t.Parallel()
	inbox := testenv.Inbox(t)
	require.NoError(t, inbox.Ping(t.Context()))
	_, err := inbox.Exec(t.Context(), `ALTER TABLE joor.inbox DROP body_hash`) // as 0.1.0 left it
	require.NoError(t, err)
	require.Error(t, inbox.Ping(t.Context()))
}

func TestAnEmptyInboxGivesNoBatch(t *testing.T) {
	t.Parallel()
	empty := testenv.InboxAt(t, testenv.Database(t))
	require.NoError(t, empty.EachAppliedSince(t.Context(), time.Time{}, func([]catalog.Delivery) error { return errors.New("a batch came") }))
}

func TestErrorsNameWhatWasBeingDone(t *testing.T) {
	t.Parallel()
	url := testenv.Database(t)
	m, in := testenv.MirrorAt(t, url), testenv.InboxAt(t, url)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	errorOf := func(_ any, err error) error { return err }
	for doing, err := range map[string]error{
		"prune the ledger":                      errorOf(m.PruneLedger(ctx, time.Now(), 1)),
		"prune the inbox":                       errorOf(in.Prune(ctx, time.Now(), 1)),
		"read the inbox's copy of the accounts": errorOf(in.Accounts(ctx)),
		"subscription of account a":             errorOf(m.Subscriptions.Update(ctx, "a", nil)),
	} {
		assert.EqualError(t, err, doing+": context canceled")
	}
}
