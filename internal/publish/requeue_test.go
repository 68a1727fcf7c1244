package publish

import (
	"testing"

	"github.com/stretchr/testify/require"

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
