package store_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"joorsync/internal/store"
	"joorsync/internal/store/calls"
	"joorsync/internal/store/subscriptions"
	"joorsync/internal/subscription"
	"joorsync/internal/testenv"
)

func TestSubscriptionRecord(t *testing.T) {
	t.Parallel()
	s := testenv.Mirror(t)
	known := func(t *testing.T) subscription.Subscription {
		t.Helper()
		sub, err := s.Subscriptions.Watch(t.Context(), t.Name())
		require.NoError(t, err)
		return sub
	}
	t.Run("an update keeps every field", func(t *testing.T) {
		t.Parallel()
		known(t)
		updated, err := s.Subscriptions.Update(t.Context(), t.Name(), func(sub *subscription.Subscription, now time.Time) {
			sub.NoteCheck(subscription.Check{Status: "SUSPENDED", State: subscription.Suspended, Expired24h: new(2)}, now)
			sub.NoteResume(true, now.Add(time.Second))
			sub.NoteBlocked("a reason")
		})
		require.NoError(t, err)
		require.Equal(t, updated, known(t))
	})
	t.Run("updates that overlap lose nothing", func(t *testing.T) {
		t.Parallel()
		known(t)
		var workers errgroup.Group
		for range 20 {
			workers.Go(func() error {
				_, err := s.Subscriptions.Update(t.Context(), t.Name(), func(sub *subscription.Subscription, _ time.Time) { sub.Resumes++ })
				return err
			})
		}
		require.NoError(t, workers.Wait())
		require.Equal(t, 20, known(t).Resumes)
	})
	t.Run("an update does not bring back a removed account", func(t *testing.T) {
		t.Parallel()
		updated, err := s.Subscriptions.Update(t.Context(), t.Name(), func(sub *subscription.Subscription, now time.Time) { sub.NoteResume(true, now) })
		require.NoError(t, err)
		require.Equal(t, subscription.Subscription{Account: t.Name()}, updated, "it reports no change that it did not store")
		sub, err := s.Subscriptions.Get(t.Context(), t.Name())
		require.NoError(t, err)
		require.Equal(t, subscription.Subscription{Account: t.Name()}, sub)
	})
	t.Run("each expired delivery asks for a resync once", func(t *testing.T) {
		t.Parallel()
		record := func(id string, expired bool, attempts ...subscriptions.FailedAttempt) int {
			n, err := s.Subscriptions.RecordFailedDeliveries(t.Context(), t.Name(), []subscriptions.FailedDelivery{{DeliveryID: id, Expired: expired, Attempts: attempts}})
			require.NoError(t, err)
			return n
		}
		failed, lost := subscriptions.FailedAttempt{Status: "failed", HTTPStatus: 503}, subscriptions.FailedAttempt{Status: "expired"}
		require.Zero(t, record("a", false, failed))
		require.Nil(t, known(t).ResyncWantedAt)
		require.Equal(t, 1, record("a", true, failed, lost))
		first := *known(t).ResyncWantedAt
		require.Zero(t, record("a", true, lost))
		require.Equal(t, first, *known(t).ResyncWantedAt)
		require.Equal(t, 1, record("b", true, lost))
		require.True(t, known(t).ResyncWantedAt.After(first))

		kept, err := s.Subscriptions.FailedDelivery(t.Context(), t.Name(), "a")
		require.NoError(t, err)
		require.Equal(t, &subscriptions.FailedDelivery{DeliveryID: "a", Expired: true, Attempts: []subscriptions.FailedAttempt{failed, lost}}, kept)
		kept, err = s.Subscriptions.FailedDelivery(t.Context(), "another account", "a")
		require.NoError(t, err)
		require.Nil(t, kept)
	})
}

func TestJOORsRecordsArePrunedInBatchesOnceOld(t *testing.T) {
	t.Parallel()
	s := testenv.Mirror(t)
	require.NoError(t, s.Calls.RecordErrors(t.Context(), make([]calls.SyncError, 3)))
	none := []subscriptions.FailedAttempt{}
	_, err := s.Subscriptions.RecordFailedDeliveries(t.Context(), "default",
		[]subscriptions.FailedDelivery{{DeliveryID: "a", Attempts: none}, {DeliveryID: "b", Attempts: none}, {DeliveryID: "c", Attempts: none}})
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
