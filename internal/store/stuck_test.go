package store_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/catalog"
	"joorsync/internal/catalog/catalogtest"
	"joorsync/internal/store"
	"joorsync/internal/store/deliveries"
	"joorsync/internal/store/inbox"
	"joorsync/internal/testenv"
)

func TestOnlyTheFirstDeliveryWaitsForALockedProduct(t *testing.T) {
	t.Parallel()
	m := newTestMirror(t)
	m.apply(renaming("a", 1, 1))
	holder, err := m.db.Begin(t.Context())
	require.NoError(t, err)
	defer func() { _ = holder.Rollback(t.Context()) }()
	_, err = holder.Exec(t.Context(), `SELECT FROM joor.products FOR UPDATE`)
	require.NoError(t, err)
	require.True(t, m.apply(renaming("b", 1, 2))[0].Postponed)

	done := make(chan []deliveries.Receipt, 1)
	go func() {
		receipts, _ := m.Deliveries.Apply(t.Context(), []catalog.Delivery{renaming("c", 1, 3), renaming("d", 2, 3)})
		done <- receipts
	}()
	for len(done) == 0 {
		require.Equal(t, "0", m.value(`SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'transactionid'`))
	}
	receipts := <-done
	require.Contains(t, receipts[0].Reason, "locked")
	require.Equal(t, catalog.OutcomeApplied, receipts[1].Outcome)
}

func TestADeliveryThatTheMirrorRefusesForNowDoesNotHoldUpItsBatch(t *testing.T) {
	t.Parallel()
	m := newTestMirror(t)
	m.apply(renaming("a", 1, 1))
	m.exec(`UPDATE joor.product_state SET state = '[]', revision = revision + 1;
		CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''not on my watch''; END';
		CREATE TRIGGER refuse BEFORE INSERT ON joor.product_state FOR EACH ROW WHEN (new.product_id = '2') EXECUTE FUNCTION refuse()`)

	receipts := m.apply(renaming("damaged", 1, 2), renaming("refused", 2, 2), renaming("fine", 3, 2))
	require.Contains(t, receipts[0].Reason, `the state of product "1"`)
	require.Contains(t, receipts[1].Reason, "not on my watch")
	require.True(t, receipts[0].Postponed && receipts[1].Postponed)
	require.Empty(t, receipts[1].Outcome)
	require.Equal(t, "a fine", m.value(`SELECT string_agg(delivery_id, ' ' ORDER BY delivery_id) FROM joor.deliveries`))
}

func TestTheSameFailureIsRecordedOnceAndKeepsItsBodyAsLongAsItsID(t *testing.T) {
	t.Parallel()
	m := newTestMirror(t)
	bad := renaming("bad", 1, 1)
	bad.Body = []byte("oops")
	require.False(t, m.apply(bad)[0].Repeat)

	pruned, err := m.PruneBodies(t.Context(), catalogtest.At(0).Add(store.LedgerRetention), 10)
	require.NoError(t, err)
	require.Zero(t, pruned)
	require.True(t, m.apply(bad)[0].Repeat)
	pruned, err = m.PruneBodies(t.Context(), catalogtest.At(0).Add(store.LedgerRetention+time.Hour), 10)
	require.NoError(t, err)
	require.Equal(t, 1, pruned)
}

func TestNoStepOfTheDrainWaitsForEverOnASilentConnection(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	proxy, url := testenv.ProxyDatabase(t, testenv.Database(t))
	mirror := testenv.MirrorAt(t, url)
	inbox, err := inbox.Open(url, 1)
	require.NoError(t, err)
	defer inbox.Close()
	mirror.SetStepTime(20 * time.Millisecond)
	inbox.SetStepTime(20 * time.Millisecond)
	proxy.Freeze()
	defer proxy.Restore()

	batch := []catalog.Delivery{renaming("a", 1, 1)}
	errs := []error{inbox.MarkApplied(ctx, batch, []deliveries.Receipt{{}})}
	_, _, unapplied := inbox.Unapplied(ctx, 0)
	_, unstarted := inbox.Unstarted(ctx, 1)
	_, applied := mirror.Deliveries.Apply(ctx, batch)
	for _, err := range append(errs, unapplied, unstarted, applied) {
		require.ErrorIs(t, err, context.DeadlineExceeded)
		require.NotContains(t, err.Error(), "connect", "it must give up before the connect timeout")
	}
}
