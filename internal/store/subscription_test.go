package store_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/store"
	"joorsync/internal/testenv"
)

func TestSubscriptionRecord(t *testing.T) {
	t.Parallel()
	url := testenv.Database(t)
	s, db := testenv.MirrorAt(t, url), testenv.Pool(t, url)
	known := func(t *testing.T) store.Subscription {
		t.Helper()
		sub, err := s.WatchSubscription(t.Context(), t.Name())
		require.NoError(t, err)
		return sub
	}
	see := func(t *testing.T, state string, expired *int) store.Subscription {
		t.Helper()
		sub, err := s.RecordSubscriptionCheck(t.Context(), known(t), store.SubscriptionCheck{Status: state, State: state, Expired24h: expired})
		require.NoError(t, err)
		return sub
	}
	resume := func(t *testing.T) store.Subscription {
		t.Helper()
		require.NoError(t, s.RecordResume(t.Context(), t.Name(), false))
		return known(t)
	}

	t.Run("relapses count until the subscription has been calm", func(t *testing.T) {
		t.Parallel()
		require.Zero(t, see(t, "suspended", nil).Relapses)
		require.Zero(t, resume(t).Relapses)
		require.Zero(t, resume(t).Relapses, "recorded twice")
		require.Equal(t, 1, see(t, "suspended", nil).Relapses, "even if it was never seen active")
		require.Equal(t, 1, see(t, "suspended", nil).Relapses)
		resume(t)
		require.Equal(t, 1, see(t, "active", nil).Relapses)
		require.Equal(t, 2, see(t, "suspended", nil).Relapses)
		resume(t)
		require.Nil(t, see(t, "active", nil).ResyncWantedAt)

		_, err := db.Exec(t.Context(), `UPDATE joor.subscriptions SET state_since = now() - interval '3 hours' WHERE account = $1`, t.Name())
		require.NoError(t, err)
		require.Zero(t, see(t, "suspended", nil).Relapses)
	})

	t.Run("a check that a resume overtook is no relapse", func(t *testing.T) {
		t.Parallel()
		before := see(t, "suspended", nil)
		resume(t)
		after, err := s.RecordSubscriptionCheck(t.Context(), before, store.SubscriptionCheck{Status: "suspended", State: "suspended"})
		require.NoError(t, err)
		require.Zero(t, after.Relapses)
	})

	t.Run("a resume by someone else asks for a resync", func(t *testing.T) {
		t.Parallel()
		require.Nil(t, see(t, "active", nil).ResyncWantedAt)
		require.Nil(t, see(t, "suspended", nil).ResyncWantedAt)
		require.NotNil(t, see(t, "active", nil).ResyncWantedAt)
	})

	t.Run("only a rising count asks for a resync, and a missing one is not zero", func(t *testing.T) {
		t.Parallel()
		require.Nil(t, see(t, "active", nil).Expired24h)
		require.Nil(t, see(t, "active", new(0)).ResyncWantedAt)
		risen := see(t, "active", new(2))
		require.NotNil(t, risen.ResyncWantedAt)
		require.Equal(t, risen, see(t, "active", nil))
		require.Equal(t, risen.ResyncWantedAt, see(t, "active", new(1)).ResyncWantedAt)
	})

	t.Run("each expired delivery asks for a resync once", func(t *testing.T) {
		t.Parallel()
		record := func(id string, expired bool, attempts ...store.FailedAttempt) int {
			n, err := s.RecordFailedDeliveries(t.Context(), t.Name(), []store.FailedDelivery{{DeliveryID: id, Expired: expired, Attempts: attempts}})
			require.NoError(t, err)
			return n
		}
		failed, lost := store.FailedAttempt{Status: "failed", HTTPStatus: 503}, store.FailedAttempt{Status: "expired"}
		require.Zero(t, record("a", false, failed))
		require.Nil(t, known(t).ResyncWantedAt)
		require.Equal(t, 1, record("a", true, failed, lost))
		first := *known(t).ResyncWantedAt
		require.Zero(t, record("a", true, lost))
		require.Equal(t, first, *known(t).ResyncWantedAt)
		require.Equal(t, 1, record("b", true, lost))
		require.True(t, known(t).ResyncWantedAt.After(first))

		kept, err := s.FailedDelivery(t.Context(), t.Name(), "a")
		require.NoError(t, err)
		require.Equal(t, &store.FailedDelivery{DeliveryID: "a", Expired: true, Attempts: []store.FailedAttempt{failed, lost}}, kept)
		kept, err = s.FailedDelivery(t.Context(), "another account", "a")
		require.NoError(t, err)
		require.Nil(t, kept)
	})
}

func TestJOORsRecordsArePrunedInBatchesOnceOld(t *testing.T) {
	t.Parallel()
	s := testenv.Mirror(t)
	require.NoError(t, s.RecordSyncErrors(t.Context(), make([]store.SyncError, 3)))
	none := []store.FailedAttempt{}
	_, err := s.RecordFailedDeliveries(t.Context(), "default",
		[]store.FailedDelivery{{DeliveryID: "a", Attempts: none}, {DeliveryID: "b", Attempts: none}, {DeliveryID: "c", Attempts: none}})
	require.NoError(t, err)

	later := time.Now().Add(store.BodyRetention + time.Hour)
	for i, at := range []time.Time{time.Now(), later, later, later} {
		errs, err := s.PruneSyncErrors(t.Context(), at, 2)
		require.NoError(t, err)
		deliveries, err := s.PruneFailedDeliveries(t.Context(), at, 2)
		require.NoError(t, err)
		want := []int{0, 2, 1, 0}[i]
		require.Equal(t, []int{want, want}, []int{errs, deliveries})
	}
}
