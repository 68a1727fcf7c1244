package joor

// Every reply in this file is invented. These tests show that the code follows
// our assumptions, and nothing about JOOR.

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/config"
	"joorsync/internal/subscription"
)

func TestSubscriptionIsReadBareOrEnveloped(t *testing.T) {
	t.Parallel()
	const bare = `{"status":"SUSPENDED","stats":{"expired_24h":3}}`
	for _, reply := range []string{
		bare, "\ufeff" + bare, `{"status":"ok","data":` + bare + `,"errors":null}`, `{"data":[` + bare + `],"errors":[]}`,
		`{"errors":2,"data":` + bare + `}`, // a count is not an error entry
	} {
		got, err := newFake(t, nil, answer(200, reply)).client.Subscription(t.Context())
		require.NoError(t, err, reply)
		require.Equal(t, Subscription{Status: "SUSPENDED", State: subscription.Suspended, Expired24h: 3}, got)
	}
}

func TestMissingCounterIsAnErrorThatKeepsTheStatus(t *testing.T) {
	t.Parallel()
	for _, stats := range []string{`{}`, `{"expired_24h":null}`, `{"expired_24h":-1}`, `{"expired_24h":"many"}`} {
		reply := `{"status":"suspended","stats":` + stats + `}`
		got, err := newFake(t, nil, answer(200, reply)).client.Subscription(t.Context())
		require.ErrorContains(t, err, "JOOR_FIELDS=expired_24h=")
		require.ErrorContains(t, err, reply)
		require.Equal(t, subscription.Suspended, got.State)
	}
}

func TestUnknownStatusIsNeitherActiveNorSuspended(t *testing.T) {
	t.Parallel()
	_, state, err := assumed.Status([]byte(`{"status":"disabled"}`))
	require.NoError(t, err)
	require.Equal(t, subscription.Other, state)
}

func TestFieldsCorrectNamesAndValues(t *testing.T) {
	t.Parallel()
	f := newFake(t, config.Values{config.Fields: "status=state,suspended=paused,expired_24h=counts.lost"},
		answer(200, `{"state":"paused","counts":{"lost":2}}`))
	got, err := f.client.Subscription(t.Context())
	require.NoError(t, err)
	require.Equal(t, Subscription{Status: "paused", State: subscription.Suspended, Expired24h: 2}, got)
}

func TestStatsMayHaveAURLOfTheirOwn(t *testing.T) {
	t.Parallel()
	f := newFake(t, config.Values{config.StatsURL: serve(t, answer(200, `{"expired_24h":4}`))}, answer(200, `{"status":"active"}`))
	got, err := f.client.Subscription(t.Context())
	require.NoError(t, err)
	require.Equal(t, 4, got.Expired24h)
}

func TestResyncAdviceIsAFlagOrAStatus(t *testing.T) {
	t.Parallel()
	for reply, want := range map[string]bool{
		`{"full_resync_advised":true}`: true, `{"data":{"status":"full_resync_advised"}}`: true,
		`{"full_resync_advised":false}`: false, `{"status":"active"}`: false,
	} {
		got, err := assumed.ResyncAdvised([]byte(reply))
		require.NoError(t, err, reply)
		require.Equal(t, want, got, reply)
	}
	for _, reply := range []string{``, `{}`, `{"status":"active","full_resync_advised":"yes"}`} {
		_, err := assumed.ResyncAdvised([]byte(reply))
		require.Equal(t, Unexpected, failureOf(t, err).Kind, reply)
	}
}

func TestOnlyFailedAttemptsAreReturned(t *testing.T) {
	t.Parallel()
	f := newFake(t, config.Values{config.Fields: "deliveries=log.items"}, answer(200, `{"data":{"log":{"items":[
		{"delivery_id":"a","status":"delivered","http_status":200},
		{"delivery_id":"b","status":"retrying","http_status":503,"attempted_at":"2026-03-01T12:00:00Z"},
		{"delivery_id":7,"status":"expired","http_status":null}]}}}`))
	got, err := f.client.FailedAttempts(t.Context())
	require.NoError(t, err)
	require.Equal(t, []Attempt{
		{DeliveryID: "b", Status: "retrying", HTTPStatus: 503, At: time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC), Failed: true},
		{DeliveryID: "7", Status: "expired", Failed: true, Expired: true},
	}, got)
}

func TestAttemptWithoutAnIDIsQuoted(t *testing.T) {
	t.Parallel()
	_, err := newFake(t, nil, answer(200, `[{"id":"a","status":"expired"}]`)).client.FailedAttempts(t.Context())
	require.ErrorContains(t, err, `JOOR_FIELDS=delivery_id=PATH): {"id":"a","status":"expired"}`)
}

func TestListedIDsMayBeTextOrNumbers(t *testing.T) {
	t.Parallel()
	got, err := newFake(t, nil, answer(200, `{"data":[{"id":"1"},{"id":2}],"errors":[]}`)).client.ListProducts(t.Context(), []string{"1", "2", "3"})
	require.NoError(t, err)
	require.Equal(t, []string{"1", "2"}, got)
}
