package publish

import (
	"testing"

	"github.com/stretchr/testify/require"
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
