package publish

import (
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/catalog/catalogtest"
	"joorsync/internal/pimsim"
)

func TestResendSkipsNoChangeThatIsNotQueuedYet(t *testing.T) {
	r := loaded(t, "every_change: true")
	r.create("new")
	r.price("new", "61")
	r.price("new", "62")
	_, err := r.Destinations.Resend(t.Context(), name, []string{"new"})
	require.NoError(t, err)
	require.Equal(t, []string{"new created", "new updated [prices]", "new updated [prices]"}, r.sends())
}

func TestARetryKeepsItsIDIfTheHistoryLacksTheProduct(t *testing.T) {
	r := loaded(t, "")
	r.price("42", "62")
	r.always(pimsim.Reaction{LoseAnswer: true})
	r.round()
	r.exec(`DELETE FROM joor.product_state`)
	r.news()
	r.round()
	r.React(nil)
	r.rounds()
	sent := r.news()
	require.Equal(t, "product.deleted", sent[0].Type)
	require.Equal(t, sent[0], sent[len(sent)-1])
	require.Greater(t, len(sent), 1)
}

func TestAfterARestoreTheReceiverLosesWhatItTookSinceTheBackupAndIsGone(t *testing.T) {
	r := newRig(t)
	r.create("gone before it was added")
	r.delete("gone before it was added")
	r.add("")
	_, err := r.Exec(t.Context(), `UPDATE joor.destinations SET added_at = $1`, catalogtest.At(r.second+1))
	require.NoError(t, err)
	r.create("kept", "replayed", "not replayed", "deleted later")
	r.sends()

	// The backup knows none of those four, and one creation cannot be replayed.
	r.exec(`DELETE FROM joor.destination_products; DELETE FROM joor.product_state WHERE product_id = 'not replayed'`)
	require.NoError(t, r.Feed.DeclareRestored(t.Context()))
	r.delete("replayed")
	r.delete("not replayed")
	_, err = r.Destinations.Resume(t.Context(), name)
	require.NoError(t, err)
	r.delete("deleted later")
	require.ElementsMatch(t, []string{"kept created", "replayed deleted", "not replayed deleted", "deleted later deleted"}, r.sends())
	require.Empty(t, r.differences())
}
