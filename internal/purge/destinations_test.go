package purge_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/store/destinations"
)

// holding adds a destination that has taken two products of the purged account. No worker sends to it.
func (r *rig) holding(name string) {
	r.create(purged, 2, time.Now())
	_, err := r.Mirror.Destinations.Add(r.t.Context(), name, destinations.Settings{}, nil)
	require.NoError(r.t, err)
	r.exec(`UPDATE joor.destination_products SET held = true, seq = 1, next = latest + 1, due_at = NULL, waiting_since = NULL`)
}

func TestTheHistoryStaysUntilADestinationHasTakenTheDeletes(t *testing.T) {
	r := newRig(t)
	r.holding("pim")
	r.Patience = time.Millisecond
	require.ErrorContains(t, r.run(), "destination pim has yet to take the deletes (products: 2), and is not being sent them: start a worker")
	r.exec(`UPDATE joor.destinations SET reason = '503 Service Unavailable'`)
	require.ErrorContains(t, r.run(), "is failing (503 Service Unavailable): mend what joorsync destination show pim reports")
	require.NoError(t, r.Mirror.Destinations.Pause(t.Context(), "pim"))
	require.ErrorContains(t, r.run(), "is paused: run joorsync destination resume pim")
	require.Len(t, r.rows("joor.revisions", purged), 4)

	require.NoError(t, r.Mirror.Destinations.Remove(t.Context(), "pim"))
	r.Patience = 0
	require.NoError(t, r.run())
	require.Empty(t, r.rows("joor.revisions", purged))
}

func TestAProductThatIsSetAsideHoldsAPurgeOnlyUntilItsDeleteIsTried(t *testing.T) {
	r := newRig(t)
	r.holding("pim")
	r.exec(`UPDATE joor.destination_products SET set_aside_at = now(), due_at = now() + interval '1 hour'`)
	waitedFor := 0
	r.Progress = func(step string, left, _ int) {
		if strings.Contains(step, "destination pim") {
			waitedFor = left
			r.exec(`UPDATE joor.destination_products SET due_at = now()`) // refused again, and due for its next try
		}
	}
	require.NoError(t, r.run())
	require.Equal(t, 2, waitedFor)
	require.Empty(t, r.rows("joor.destination_products", purged))
}

func TestADestinationThatHoldsNothingOfTheAccountDoesNotHoldAPurge(t *testing.T) {
	r := newRig(t)
	r.create(purged, 2, time.Now())
	for name, accounts := range map[string][]string{"paused": nil, "other": {"default"}} {
		_, err := r.Mirror.Destinations.Add(t.Context(), name, destinations.Settings{Accounts: accounts}, nil)
		require.NoError(t, err)
	}
	require.NoError(t, r.Mirror.Destinations.Pause(t.Context(), "paused"))
	require.NoError(t, r.run())
	require.Empty(t, r.rows("joor.revisions", purged))
}
