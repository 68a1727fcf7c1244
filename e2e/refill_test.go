package e2e

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/replay"
	"joorsync/internal/testenv"
)

func TestARefillCountsEachDeliveryOnce(t *testing.T) {
	t.Parallel()
	stack := testenv.NewStack(t, testenv.Options{})
	r := route{stack, t, stack.Serve().WebhookURL}
	r.deliver("good", eventBody("created", 1, 1, `"core"`, `"name":"A"`))
	r.post("bad", "not JSON")
	_, err := r.await("bad")
	require.Error(t, err)
	stack.MustRun("replay", "good")
	require.Equal(t, 1, stack.Run("replay", "bad").Code)
	awaitListed(r, "Completed", 2)
	awaitListed(r, "Failed", 2)
	_, err = stack.DB.Exec(t.Context(), `TRUNCATE joor.product_state, joor.ledger, joor.changes`)
	require.NoError(t, err)

	for _, want := range [][2]int{{1, 0}, {0, 1}} {
		var report replay.Refilled
		require.NoError(t, json.Unmarshal([]byte(stack.Run("replay", "--since", "2020-01-01T00:00:00Z", "--json").Stdout), &report))
		require.Equal(t, want, [2]int{report.Restored, report.Present})
		require.Len(t, report.Lost, 1)
	}
}
