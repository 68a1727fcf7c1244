package store_test

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"joorsync/internal/catalog"
	"joorsync/internal/store"
	"joorsync/internal/testenv"
)

func unapplied(t *testing.T, inbox *store.Inbox) (all []catalog.Delivery, batches int) {
	t.Helper()
	for batch, err := range inbox.Unapplied(t.Context()) {
		require.NoError(t, err)
		all, batches = append(all, batch...), batches+1
	}
	return all, batches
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
	require.NoError(t, inbox.Put(t.Context(), renaming("d50", 50, 2)), "a later repeat changes nothing")

	got, batches := unapplied(t, inbox)
	require.ElementsMatch(t, want, got)
	require.Greater(t, batches, 1)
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

	require.NoError(t, inbox.MarkApplied(ctx, batch, []store.Receipt{{Busy: true}}))
	left, _ := unapplied(t, inbox)
	require.Equal(t, batch, left)
	require.NoError(t, inbox.MarkApplied(ctx, batch, []store.Receipt{{Headline: "a headline"}}))
	requireState(true, 0)

	drained, err := inbox.Unstarted(ctx, 10)
	require.NoError(t, err)
	require.Equal(t, "a headline", drained[0].Headline)
	require.NoError(t, inbox.MarkStarted(ctx, drained))
	requireState(false, 1)
}
