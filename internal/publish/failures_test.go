package publish

import (
	"encoding/json"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/pimsim"
	"joorsync/internal/store/destinations"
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

func TestRetryAfterHoldsEvenNewChanges(t *testing.T) {
	r := loaded(t, "")
	r.always(pimsim.Reaction{Status: http.StatusTooManyRequests, RetryAfter: "3600"})
	r.picture("42")
	r.round()
	r.create("new")
	report, err := r.publisher.Publish(t.Context(), name, func() bool { return false })
	require.NoError(t, err)
	require.Len(t, r.news(), 1)
	require.Equal(t, "429 Too Many Requests", report.WaitReason)
	d := r.destination()
	require.InDelta(t, 60, d.NextTry.Sub(d.FailingSince).Minutes(), 1)
}

func TestGonePausesTheDestination(t *testing.T) {
	r := loaded(t, "")
	r.always(pimsim.Reaction{Status: http.StatusGone, Body: "unsubscribed"})
	r.picture("42")
	require.Len(t, r.sends(), 1)
	require.Equal(t, "410 Gone\nunsubscribed", r.destination().PauseReason)

	r.React(nil)
	_, err := r.Destinations.Resume(t.Context(), name)
	require.NoError(t, err)
	require.Equal(t, []string{"42 updated [images]"}, r.sends())
}

func TestAMissingSecretHoldsTheDestinationBeforeAnyCall(t *testing.T) {
	r := newRig(t)
	r.create("42")
	r.add("auth:\n  bearer: token")
	require.Empty(t, r.sends())
	require.Contains(t, r.destination().Reason, "token")

	sealed, err := r.vault.SealForDestination(name, map[string]string{"token": "abc"})
	require.NoError(t, err)
	require.NoError(t, r.Destinations.SetSecrets(t.Context(), name, sealed))
	require.Equal(t, []string{"42 created"}, r.sends())
}

func TestAFailingFilterOrMappingSetsOnlyItsProductAside(t *testing.T) {
	r := newRig(t)
	r.create(numbered(9)...)
	receiver := &batchReceiver{}
	r.addWith(`
batch: 100
filter: if .product_id == "001" then error("no filter") else true end
request: '{body: map(.data.product_id | if . == "002" then error("no mapping") else . end)}'`, receiver)
	r.rounds()
	require.Equal(t, []string{"001"}, r.products(`set_aside_at IS NOT NULL AND reason LIKE '%no filter%'`))
	require.Equal(t, []string{"002"}, r.products(`set_aside_at IS NOT NULL AND reason LIKE '%no mapping%'`))
	require.Equal(t, []int{7}, receiver.sizes)
}

// batchReceiver takes lists of product IDs, and refuses a whole list for one of them.
type batchReceiver struct {
	refused []string
	mu      sync.Mutex
	sizes   []int
}

func (b *batchReceiver) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var ids []string
	_ = json.NewDecoder(r.Body).Decode(&ids)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.sizes = append(b.sizes, len(ids))
	if slices.ContainsFunc(ids, func(id string) bool { return slices.Contains(b.refused, id) }) {
		w.WriteHeader(http.StatusInternalServerError)
	}
}

const batchesOfIDs = "batch: 32\nrequest: '{body: map(.data.product_id)}'\n"

func TestABatchIsHalvedUntilItsBadProductsStandAlone(t *testing.T) {
	r := newRig(t)
	r.create(numbered(100)...)
	receiver := &batchReceiver{refused: []string{"007", "070"}}
	r.addWith(batchesOfIDs+"concurrency: 1", receiver)
	r.rounds()
	r.rounds()
	require.Equal(t, receiver.refused, r.setAside())
	require.Len(t, r.products(`held`), 98)
	require.Less(t, len(receiver.sizes), 50)

	receiver.sizes = nil
	r.update(batchesOfIDs+"concurrency: 1", destinations.SendAgain)
	r.rounds()
	require.Len(t, receiver.sizes, 6, "those that are set aside fail no batch again")
}

func TestTheRateHoldsFromRoundToRound(t *testing.T) {
	r := newRig(t)
	r.create(numbered(40)...)
	receiver := &batchReceiver{}
	r.addWith(batchesOfIDs+"rate: 1/min", receiver)
	for range 2 {
		report, err := r.publisher.Publish(t.Context(), name, func() bool { return false })
		require.NoError(t, err)
		require.Equal(t, "its rate allows no request yet", report.WaitReason)
	}
	require.Equal(t, []int{32}, receiver.sizes)
}

func TestOnlyOneWorkerSendsAtATime(t *testing.T) {
	r := loaded(t, "")
	r.picture("42")
	taken, err := r.Destinations.Take(t.Context(), destinations.Lease{Destination: r.destination().ID, Holder: "another"}, time.Hour)
	require.NoError(t, err)
	require.True(t, taken)
	require.Empty(t, r.sends())
	r.exec(`UPDATE joor.destinations SET lease_until = now()`)
	require.Len(t, r.sends(), 1)
}

func TestWhatADeadWorkerWasSendingStaysOwed(t *testing.T) {
	r := loaded(t, "")
	r.React(func(pimsim.Event) pimsim.Reaction {
		r.exec(`UPDATE joor.destinations SET lease = 'lost', lease_until = now()`) // so the answer is never recorded
		return pimsim.Reaction{}
	})
	r.price("42", "62.00")
	r.round()
	require.Empty(t, r.differences(), "the receiver has 62")

	r.React(nil)
	r.price("42", "60.00")
	r.rounds()
	require.Empty(t, r.differences())
}

func TestARoundThatWasPreparedIsNotSentAfterAWait(t *testing.T) {
	r := newRig(t)
	r.create(numbered(400)...)
	r.add("concurrency: 1")
	r.React(func(e pimsim.Event) pimsim.Reaction {
		if e.Data.ProductID == "100" {
			return pimsim.Reaction{Status: http.StatusTooManyRequests, RetryAfter: "3600"}
		}
		return pimsim.Reaction{}
	})
	_, err := r.publisher.Publish(t.Context(), name, func() bool { return false })
	require.NoError(t, err)
	require.Len(t, r.news(), 101)

	r.React(nil)
	r.delete("250")
	require.Len(t, r.sends(), 299, "a product that was never sent needs no delete")
	require.Empty(t, r.differences())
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

func TestARetryDuringARoundEndsThatRoundsWait(t *testing.T) {
	r := loaded(t, "")
	r.React(func(pimsim.Event) pimsim.Reaction {
		_, _ = r.Destinations.Retry(t.Context(), name, nil)
		return pimsim.Reaction{Status: http.StatusServiceUnavailable, RetryAfter: "3600"}
	})
	r.picture("42")
	r.round()
	d := r.destination()
	require.False(t, d.NextTry.After(d.Now))
}
