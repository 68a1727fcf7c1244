package store_test

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"joorsync/internal/store/calls"
	"joorsync/internal/store/mirror"
	"joorsync/internal/testenv"
)

func TestCredits(t *testing.T) {
	t.Parallel()
	url := testenv.Database(t)
	workers := []*mirror.Store{testenv.MirrorAt(t, url), testenv.MirrorAt(t, url)}
	s := workers[0]
	spend := func(t *testing.T, account, purpose string, credits int, window time.Duration) time.Duration {
		t.Helper()
		wait, err := s.Calls.SpendCredits(t.Context(),
			calls.Charge{Account: account, Purpose: purpose, Credits: credits, Window: window, Limit: 10, PurposeLimit: 8})
		require.NoError(t, err)
		return wait
	}

	t.Run("workers that spend together keep one budget", func(t *testing.T) {
		t.Parallel()
		for limit := 1; limit <= 50; limit++ { // in each round, eight callers race for one credit
			var granted atomic.Int32
			var group errgroup.Group
			for i := range 8 {
				group.Go(func() error {
					wait, err := workers[i%2].Calls.SpendCredits(t.Context(),
						calls.Charge{Account: "race", Purpose: "a", Credits: 1, Window: time.Hour, Limit: limit, PurposeLimit: limit})
					if wait == 0 {
						granted.Add(1)
					}
					return err
				})
			}
			require.NoError(t, group.Wait())
			require.EqualValues(t, 1, granted.Load())
		}
		spent, err := s.Calls.CreditsSpent(t.Context(), "race")
		require.NoError(t, err)
		require.Equal(t, 50, spent)
	})

	t.Run("the wait lasts until enough has lapsed", func(t *testing.T) {
		t.Parallel()
		require.Zero(t, spend(t, "wait", "a", 2, time.Hour))
		require.Zero(t, spend(t, "wait", "b", 4, 2*time.Hour))
		require.Zero(t, spend(t, "wait", "a", 4, 3*time.Hour))
		require.InDelta(t, 1, spend(t, "wait", "c", 2, time.Hour).Hours(), 0.1)
		require.InDelta(t, 2, spend(t, "wait", "c", 3, time.Hour).Hours(), 0.1)
		require.InDelta(t, 3, spend(t, "wait", "a", 5, time.Hour).Hours(), 0.1, "its purpose's own limit")
	})

	t.Run("lapsed credits come back", func(t *testing.T) {
		t.Parallel()
		require.Zero(t, spend(t, "lapse", "a", 8, time.Microsecond))
		require.Zero(t, spend(t, "lapse", "a", 8, time.Hour))
		require.Positive(t, spend(t, "lapse", "a", 1, time.Hour))
	})

	t.Run("a hold stops one account, and a shorter one does not end it", func(t *testing.T) {
		t.Parallel()
		require.NoError(t, workers[1].Calls.HoldCredits(t.Context(), "held", time.Hour))
		require.NoError(t, workers[1].Calls.HoldCredits(t.Context(), "held", 0))
		require.NoError(t, workers[1].Calls.HoldCredits(t.Context(), "free", 0))
		require.InDelta(t, 1, spend(t, "held", "a", 1, time.Hour).Hours(), 0.1)
		require.Zero(t, spend(t, "free", "a", 1, time.Hour))
	})
}
