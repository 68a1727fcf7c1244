package publish

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"joorsync/internal/catalog/catalogtest"
	"joorsync/internal/pimsim"
	"joorsync/internal/store"
	"joorsync/internal/store/destinations"
)

// Whatever the order of deliveries, rounds, answers and commands, the receiver ends equal to the mirror.
func TestTheReceiverEndsEqualToTheMirror(t *testing.T) {
	r := newRig(t)
	holding := []pimsim.Reaction{{}, {LoseAnswer: true}, {Status: http.StatusServiceUnavailable}}
	refusing := append([]pimsim.Reaction{{Status: http.StatusUnprocessableEntity}, {Status: http.StatusInternalServerError}}, holding...)
	rapid.Check(t, func(t *rapid.T) {
		r.exec(`DELETE FROM joor.destinations; DELETE FROM joor.destination_products; DELETE FROM joor.product_state; DELETE FROM joor.ledger`)
		definition := rapid.SampledFrom([]string{"every_change: false", "every_change: true"}).Draw(t, "definition")
		rough := rapid.Bool().Draw(t, "refusals and commands")
		r.add(definition)

		for _, delivery := range catalogtest.Deliveries(t) {
			r.apply(delivery)
			reactions := holding
			if rough {
				reactions = refusing
				switch rapid.IntRange(0, 9).Draw(t, "command") {
				case 0:
					r.update(definition, destinations.SendAgain)
				case 1:
					r.update(definition+"\nfilter: (.images | length) > 0", destinations.JudgeAgain)
				}
			}
			for _, reaction := range rapid.SliceOfN(rapid.SampledFrom(reactions), 0, 2).Draw(t, "rounds") {
				r.always(reaction)
				r.round()
			}
		}
		if r.React(nil); rough {
			r.update(definition, destinations.JudgeAgain)
		}
		r.later()
		r.rounds()

		require.Empty(t, r.differences())
		require.Empty(t, r.Faults())
		require.Empty(t, r.products(`due_at IS NOT NULL OR held <> wanted`))
		if definition == "every_change: true" && !rough {
			history, err := store.Values[int64](r.Query(t.Context(), `SELECT DISTINCT seq FROM joor.history`))
			require.NoError(t, err)
			var taken []int64
			for _, e := range r.Taken() {
				taken = append(taken, e.Data.Seq)
			}
			require.ElementsMatch(t, history, taken)
		}
	})
}
