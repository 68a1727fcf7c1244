package publish

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/pimsim"
	"joorsync/internal/store/destinations"
)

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
