package publish

import (
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/pimsim"
)

func TestIfNothingGoesThroughNoProductIsSetAside(t *testing.T) {
	for _, status := range []int{301, 400, 401, 404, 422, 429, 500, 503} {
		t.Run(http.StatusText(status), func(t *testing.T) {
			r := newRig(t)
			r.create(numbered(30)...)
			r.add("")
			r.always(pimsim.Reaction{Status: status, Body: "no such page"})
			r.rounds()
			d := r.destination()
			require.True(t, d.Failing())
			require.Contains(t, d.Answer, "no such page")
			require.Positive(t, d.NextTry.Sub(d.FailingSince))
			require.Empty(t, r.setAside())

			r.React(nil)
			r.rounds()
			require.False(t, r.destination().Failing())
			require.Empty(t, r.differences())
		})
	}
}

func TestAReceiverThatBreaksMidwayHasNoProductSetAside(t *testing.T) {
	for _, status := range []int{400, 500} {
		t.Run(http.StatusText(status), func(t *testing.T) {
			r := newRig(t)
			r.create(numbered(40)...)
			r.add("concurrency: 1")
			left := 10
			r.React(func(pimsim.Event) pimsim.Reaction {
				if left--; left < 0 {
					return pimsim.Reaction{Status: status}
				}
				return pimsim.Reaction{}
			})
			r.rounds()
			require.Len(t, r.Taken(), 10)
			require.True(t, r.destination().Failing())
			require.Empty(t, r.setAside())
		})
	}
}

func TestAProductIsSetAsideIfOthersGoThrough(t *testing.T) {
	for label, bad := range map[string][]string{"the first": {"000"}, "the last": {"059"}, "more than a round bears": numbered(45)} {
		t.Run(label, func(t *testing.T) {
			r := newRig(t)
			r.create(numbered(60)...)
			for _, id := range bad {
				r.rename(id, "Bad")
			}
			r.add("concurrency: 1")
			r.refuse(http.StatusInternalServerError)
			r.rounds()
			if len(bad) > mostFailures { // those that fail after the last good one need another
				r.picture("050")
				r.rounds()
			}
			require.ElementsMatch(t, bad, r.differences())
			require.Equal(t, bad, r.products(`set_aside_at IS NOT NULL AND answer = E'500 Internal Server Error\nthat name is bad'`))
			require.False(t, r.destination().Failing())

			r.news()
			r.later()
			require.Len(t, r.sends(), len(bad), "each is tried now and then")
			require.False(t, r.destination().Failing())

			r.React(nil)
			_, err := r.Destinations.Retry(t.Context(), name, nil)
			require.NoError(t, err)
			r.rounds()
			require.Empty(t, r.differences())
			require.Empty(t, r.setAside())
		})
	}
}

func TestOneFailureSetsNoProductAside(t *testing.T) {
	r := newRig(t)
	r.create(numbered(10)...)
	r.add("")
	failed := map[string]bool{}
	r.React(func(e pimsim.Event) pimsim.Reaction {
		if id := e.Data.ProductID; id < "005" && !failed[id] {
			failed[id] = true
			return pimsim.Reaction{Status: http.StatusInternalServerError}
		}
		return pimsim.Reaction{}
	})
	r.rounds()
	require.Empty(t, r.differences())
}

func TestANewChangeIsTriedWhileOneProductFails(t *testing.T) {
	r := loaded(t, "")
	r.refuse(http.StatusInternalServerError)
	r.rename("42", "Bad")
	r.rounds()
	require.Empty(t, r.setAside(), "nothing says that the receiver works")
	r.exec(`UPDATE joor.destinations SET not_before = now(), next_try = now() + interval '3 min'`)

	r.create("good")
	d, err := r.Destinations.QueueChanges(t.Context(), r.destination())
	require.NoError(t, err)
	require.False(t, d.NextTry.After(d.Now))
	r.rounds()
	require.Equal(t, []string{"42"}, r.setAside())
}

func TestAProductThatHangsTheReceiverLetsOthersPass(t *testing.T) {
	r := newRig(t)
	r.create(numbered(10)...)
	r.rename("000", "Bad")
	r.add("concurrency: 1")
	r.refuse(http.StatusGatewayTimeout)
	r.rounds()
	require.Equal(t, []string{"000"}, r.differences())
	require.Empty(t, r.setAside())
}

func TestNotFoundIsNoSuccessForADeleteWhileNothingIsFound(t *testing.T) {
	r := newRig(t)
	r.create("edited", "gone", "later")
	var misrouted atomic.Bool
	var deleted sync.Map
	r.addWith(`request: '{method: (if .type == "product.deleted" then "DELETE" else "PUT" end), path: [.data.product_id]}'`,
		http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			if misrouted.Load() || request.Method == http.MethodDelete {
				w.WriteHeader(http.StatusNotFound)
			}
			if !misrouted.Load() && request.Method == http.MethodDelete {
				deleted.Store(request.URL.Path, true)
			}
		}))
	r.rounds()

	misrouted.Store(true)
	r.picture("edited")
	r.delete("gone")
	r.rounds()
	r.delete("later")
	r.rounds()
	require.Empty(t, r.setAside())
	require.Equal(t, []string{"edited", "gone", "later"}, r.products(`due_at IS NOT NULL`))

	misrouted.Store(false)
	r.rounds()
	require.Empty(t, r.products(`due_at IS NOT NULL`), "now 404 is a success")
	_, reached := deleted.Load("/gone")
	require.True(t, reached)
}
