package publish

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/pimsim"
	"joorsync/internal/store"
	"joorsync/internal/store/destinations"
	"joorsync/internal/store/history"
)

// loaded is a rig whose destination has taken product 42.
func loaded(t *testing.T, definition string) *rig {
	r := newRig(t)
	r.create("42")
	r.add(definition)
	require.Equal(t, []string{"42 created"}, r.sends())
	return r
}

func TestWaitingChangesAreMergedAndMeasuredFromTheLastAcknowledged(t *testing.T) {
	r := loaded(t, "")
	r.price("42", "61.00")
	r.price("42", "62.00")
	r.rounds()
	sent := r.news()
	require.Len(t, sent, 1)
	require.Equal(t, pimsim.Product{"prices": []byte(`[{"in": "EUR", "value": 60.00}]`)}, sent[0].Data.Before)
	require.Equal(t, "Shirt: value 60.00 → 62.00 (EUR)", sent[0].Data.Summary)
	seq, err := store.Value[int64](r.Query(t.Context(), `SELECT max(seq) FROM joor.history`))
	require.NoError(t, err)
	require.Equal(t, seq, sent[0].Data.Seq)

	r.price("42", "70")
	r.price("42", "62.00")
	r.create("brief")
	r.delete("brief")
	require.Empty(t, r.sends(), "changes that undo each other")

	r.delete("42")
	r.rounds()
	sent = r.news()
	require.Equal(t, "product.deleted", sent[0].Type)
	require.Equal(t, `[{"in": "EUR", "value": 62.00}]`, string(sent[0].Data.Product["prices"]))
	require.Empty(t, r.differences())
}

func TestAPartStaysOwedIfItsAnswerWasLost(t *testing.T) {
	r := loaded(t, "")
	r.always(pimsim.Reaction{LoseAnswer: true})
	r.price("42", "62.00")
	r.round()
	r.round()
	require.Empty(t, r.differences(), "the receiver has 62")
	lost := r.news()
	require.Equal(t, lost[0], lost[len(lost)-1], "a retry has the same ID and content")

	r.React(nil)
	r.price("42", "60.00")
	require.Equal(t, []string{"42 updated [prices]"}, r.sends())
	require.Empty(t, r.differences())
}

func TestALostCreationOrDeleteIsUndone(t *testing.T) {
	r := loaded(t, "")
	r.always(pimsim.Reaction{LoseAnswer: true})
	r.delete("42")
	r.create("new")
	r.rounds()
	require.Empty(t, r.differences())

	r.news()
	r.React(nil)
	r.create("42")
	r.delete("new")
	require.ElementsMatch(t, []string{"42 created", "new deleted"}, r.sends())
	require.Empty(t, r.differences())
}

func TestARefusedPartIsSentWithTheNextChange(t *testing.T) {
	for _, definition := range []string{"", "every_change: true"} {
		t.Run(definition, func(t *testing.T) {
			r := loaded(t, definition)
			r.React(func(e pimsim.Event) pimsim.Reaction {
				if len(e.Data.Parts) == 1 {
					return pimsim.Reaction{Status: http.StatusUnprocessableEntity}
				}
				return pimsim.Reaction{}
			})
			r.price("42", "62.00")
			r.sends()
			require.Equal(t, []string{"42"}, r.setAside())

			r.picture("42")
			sent := r.sends()
			require.Equal(t, "42 updated [images prices]", sent[len(sent)-1])
			require.Empty(t, r.setAside())
			require.Empty(t, r.differences())
		})
	}
}

func TestAChangeToAnotherPartSendsAndDeletesNothing(t *testing.T) {
	r := loaded(t, "parts: [prices]")
	r.picture("42")
	require.Empty(t, r.sends())
	require.Equal(t, []string{"42"}, r.products(`held AND due_at IS NULL`))
	r.picture("42")
	r.price("42", "62.00")
	require.Equal(t, []string{"42 updated [prices]"}, r.sends())
}

func TestEveryChangeBeginsWithTheCatalogAsItWasWhenAdded(t *testing.T) {
	r := newRig(t)
	r.create("42")
	r.price("42", "61")
	r.add("every_change: true")
	r.price("42", "62")
	r.price("42", "62") // only its version moves
	r.price("42", "61")
	r.delete("42")
	r.create("42")
	r.rounds()
	var summaries []string
	for _, e := range r.news() {
		summaries = append(summaries, e.Data.Summary+" "+string(e.Data.Product["prices"]))
	}
	require.Equal(t, []string{
		`Shirt: created [{"in": "EUR", "value": 61}]`, `Shirt: value 61 → 62 (EUR) [{"in": "EUR", "value": 62}]`, `Shirt: value 62 → 61 (EUR) [{"in": "EUR", "value": 61}]`,
		`Shirt: deleted [{"in": "EUR", "value": 61}]`, `Shirt: created [{"in": "EUR", "value": 60.00}]`,
	}, summaries)
}

func TestAProductThatLeavesTheFilterIsDeletedWithoutItsNewContent(t *testing.T) {
	r := loaded(t, `filter: .core.name == "Shirt"`)
	r.rename("42", "Secret")
	r.rounds()
	sent := r.news()
	require.Equal(t, "Shirt: deleted", sent[0].Data.Summary)
	require.Equal(t, `{"name": "Shirt"}`, string(sent[0].Data.Product["core"]))

	r.price("42", "1")
	r.delete("42")
	_, err := r.Destinations.Resend(t.Context(), name, nil)
	require.NoError(t, err)
	require.Empty(t, r.sends())
	r.create("42")
	require.Equal(t, []string{"42 created"}, r.sends())
}

func TestAChangedFilterJudgesEveryProductAgain(t *testing.T) {
	r := newRig(t)
	r.create("a", "b", "c")
	r.add(`filter: .product_id != "a"`)
	r.sends()
	r.update(`filter: .product_id != "b"`, destinations.JudgeAgain)
	require.ElementsMatch(t, []string{"a created", "b deleted"}, r.sends())
	r.update("accounts: [other]", destinations.JudgeAgain)
	require.ElementsMatch(t, []string{"a deleted", "c deleted"}, r.sends())
	r.update("", destinations.JudgeAgain)
	require.Len(t, r.sends(), 3)
	require.Empty(t, r.differences())
}

func TestStartNowSendsOnlyChanges(t *testing.T) {
	r := newRig(t)
	r.create("edited", "dropped", "joins", "outside", "same")
	r.rename("joins", "Other")
	r.rename("outside", "Other")
	r.add("start: now\nfilter: .core.name == \"Shirt\"")
	require.Empty(t, r.sends())

	r.price("edited", "62")
	r.delete("dropped")
	r.rename("joins", "Shirt")
	r.delete("outside")
	r.create("new")
	require.ElementsMatch(t, []string{"edited updated [prices]", "dropped deleted", "joins created", "new created"}, r.sends())
}

func TestAChangeToStartNowDropsTheWaitingCatalog(t *testing.T) {
	r := newRig(t)
	r.create("edited", "same")
	r.add("")
	r.price("edited", "62")
	r.update("start: now", destinations.JudgeAgain)
	require.Equal(t, []string{"edited updated [prices]"}, r.sends())
}

func TestResendHasNewIDsAndIncludesDeletes(t *testing.T) {
	r := loaded(t, "every_change: true")
	r.create("gone")
	r.delete("gone")
	r.sends()
	queued, err := r.Destinations.Resend(t.Context(), name, nil)
	require.NoError(t, err)
	require.Equal(t, 2, queued)
	require.ElementsMatch(t, []string{"42 created", "gone deleted"}, r.sends())
	require.Len(t, r.Taken(), 5, "none was dropped as a repeat")
}

func TestAChangeGoesAheadOfTheCatalog(t *testing.T) {
	r := newRig(t)
	r.create(numbered(5)...)
	r.add("concurrency: 1")
	r.price("003", "62")
	require.Equal(t, "003 created", r.sends()[0])
}

func TestWhatHappensDuringARoundIsNotLost(t *testing.T) {
	r := loaded(t, "")
	during := func(do func()) {
		r.React(func(pimsim.Event) pimsim.Reaction {
			do()
			return pimsim.Reaction{}
		})
		r.picture("42")
		r.round()
		r.React(nil)
		r.news()
	}
	during(func() {
		r.price("42", "62")
		_, _ = r.Destinations.QueueChanges(t.Context(), r.destination())
	})
	require.Equal(t, []string{"42 updated [prices]"}, r.sends())
	during(func() { _, _ = r.Destinations.Resend(t.Context(), name, nil) })
	require.Equal(t, []string{"42 created"}, r.sends())
}

func TestPruningNeverPassesADestination(t *testing.T) {
	r := loaded(t, "every_change: true")
	prune := func() {
		for passed := 1; passed > 0; {
			_, err := r.SearchIndex.Advance(t.Context())
			require.NoError(t, err)
			passed, err = history.Prune(t.Context(), r.DB, time.Now().Add(time.Hour), 1000)
			require.NoError(t, err)
		}
	}
	r.always(pimsim.Reaction{Status: http.StatusServiceUnavailable})
	r.price("42", "61")
	r.price("42", "62")
	prune() // before they are queued
	r.round()
	prune() // and after
	r.React(nil)
	r.rounds()
	taken := r.Taken()
	require.Equal(t, []string{"Shirt: value 60.00 → 61 (EUR)", "Shirt: value 61 → 62 (EUR)"}, []string{taken[1].Data.Summary, taken[2].Data.Summary})

	prune()
	left, err := store.Value[int](r.Query(t.Context(), `SELECT count(*) FROM joor.past_values`))
	require.NoError(t, err)
	require.Zero(t, left, "once it has caught up, pruning goes on")
}

func TestAProductWhoseRowWasRemovedByHandIsSentWhole(t *testing.T) {
	r := loaded(t, "")
	r.price("42", "62")
	r.sends()
	r.exec(`DELETE FROM joor.product_state`)
	r.create("42")
	require.Equal(t, []string{"42 created"}, r.sends())
	require.Empty(t, r.differences())
}
