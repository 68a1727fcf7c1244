package store_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/catalog"
	"joorsync/internal/catalog/catalogtest"
	"joorsync/internal/store"
)

func TestPruningGoesByAgeInBatchesAndSparesTombstones(t *testing.T) {
	t.Parallel()
	m := newTestMirror(t)
	m.apply(renaming("a", 1, 1), renaming("b", 2, 1))
	m.apply(deleting("c", 1, 5))
	prune := func(step func(context.Context, time.Time, int) (int, error), now time.Time) int {
		n, err := step(t.Context(), now, 2)
		require.NoError(t, err)
		return n
	}
	start := catalogtest.At(0)

	require.Zero(t, prune(m.PruneBodies, start.Add(store.BodyRetention)))
	require.Equal(t, 2, prune(m.PruneBodies, start.Add(store.BodyRetention+time.Hour)))
	require.Equal(t, 1, prune(m.PruneBodies, start.Add(store.BodyRetention+time.Hour)))
	require.Zero(t, prune(m.PruneLedger, start.Add(store.LedgerRetention)))
	require.True(t, m.apply(renaming("b", 2, 1))[0].Repeat, "an ID outlives its body")
	require.Equal(t, 2, prune(m.PruneLedger, start.Add(store.LedgerRetention+time.Hour)))
	require.Equal(t, 1, prune(m.PruneLedger, start.Add(store.LedgerRetention+time.Hour)))

	require.Zero(t, prune(m.PruneChanges, time.Now()))
	require.Equal(t, 2, prune(m.PruneChanges, time.Now().Add(store.BodyRetention+time.Hour)))
	require.Equal(t, "2", m.value(`SELECT through FROM joor.changes_pruned`))

	require.Equal(t, catalog.OutcomeDiscarded, m.apply(renaming("late", 1, 2))[0].Outcome)
}
