package joor

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"joorsync/internal/config"
)

func TestCallsThatFindTheTokenExpiredTogetherShareOneRequest(t *testing.T) {
	t.Parallel()
	const callers = 100
	var refused sync.WaitGroup
	refused.Add(callers)
	f := newFake(t, nil, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer granted-1" {
			refused.Done()
			refused.Wait() // every caller has used the old token
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		answer(200, activeReply)(w, r)
	})

	var group errgroup.Group
	for range callers {
		group.Go(func() error {
			_, err := f.client.Subscription(t.Context())
			return err
		})
	}
	require.NoError(t, group.Wait())
	require.EqualValues(t, 2, f.grants.Load(), "the first token, and one renewal")
}

func TestTokenIsRenewedWhenItsLifeIsOver(t *testing.T) {
	t.Parallel()
	f := newFake(t, nil, nil)
	require.NoError(t, f.client.Login(t.Context()))
	require.NoError(t, f.client.Login(t.Context()))
	require.EqualValues(t, 1, f.grants.Load())
	require.WithinDuration(t, time.Now().Add(36000*time.Second-time.Minute), f.client.tokens.renewAt, 50*time.Second)

	f.client.tokens.renewAt = time.Now().Add(-time.Second)
	require.NoError(t, f.client.Login(t.Context()))
	require.EqualValues(t, 2, f.grants.Load())
}

func TestATokensLifeMayBeInQuotes(t *testing.T) {
	t.Parallel()
	f := newFake(t, config.Values{config.TokenURL: serve(t, answer(200, `{"access_token":"a","expires_in":"3599"}`))}, nil)
	require.NoError(t, f.client.Login(t.Context()))
	require.WithinDuration(t, time.Now().Add(3539*time.Second), f.client.tokens.renewAt, 50*time.Second)
}

func TestSecond401IsNotRetried(t *testing.T) {
	t.Parallel()
	f := newFake(t, nil, answer(401, `{"detail":"no"}`))
	_, err := f.client.Subscription(t.Context())
	require.EqualError(t, err, `GET JOOR_SUBSCRIPTION_URL: JOOR answered 401: {"detail":"no"}`)
	require.EqualValues(t, 2, f.calls.Load())
}

func TestA429IsWaitedOutAndRecorded(t *testing.T) {
	t.Parallel()
	var opensAt atomic.Pointer[time.Time]
	f := newFake(t, nil, func(w http.ResponseWriter, r *http.Request) {
		opensAt.CompareAndSwap(nil, new(time.Now().Add(time.Second)))
		if time.Now().Before(*opensAt.Load()) {
			w.Header().Set("X-Throttling-Resets-In", "1")
			answer(429, "slow down")(w, r)
			return
		}
		answer(200, activeReply)(w, r)
	})
	_, err := f.client.Subscription(t.Context())
	require.NoError(t, err)
	require.EqualValues(t, 2, f.calls.Load(), "nothing is sent before the window opens")
	require.Equal(t, []time.Duration{time.Second}, f.shared.holds)
	require.Len(t, f.shared.failures, 1)
	require.Equal(t, "slow down", f.shared.failures[0].Quote)
}

func TestWaitThatOutlastsTheDeadlineFailsAtOnce(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	f := newFake(t, nil, answer(429, ""))

	_, err := f.client.Subscription(ctx)
	require.Equal(t, Throttled, failureOf(t, err).Kind)
	require.Equal(t, CreditWindow, failureOf(t, err).RetryAfter)
	require.Len(t, f.shared.failures, 1)

	f.shared.waits = []time.Duration{time.Millisecond, 2 * time.Minute}
	_, err = f.client.Subscription(ctx)
	require.Equal(t, 2*time.Minute, failureOf(t, err).RetryAfter)
	require.EqualValues(t, 1, f.calls.Load(), "no call is made without credits")
	require.Len(t, f.shared.failures, 1, "our own budget is not an error of JOOR's")
}

func TestOddResetHeadersStayWithinAWindow(t *testing.T) {
	t.Parallel()
	for value, want := range map[string]time.Duration{
		"12.5": 12500 * time.Millisecond, "0": time.Second, "1e99": CreditWindow, "NaN": CreditWindow, "-1": CreditWindow, "soon": CreditWindow,
	} {
		require.Equal(t, want, resetsIn(http.Header{resetHeader: {value}}), value)
	}
}

func TestEveryErrorEntryInsideA200IsKept(t *testing.T) {
	t.Parallel()
	f := newFake(t, nil, answer(200, `{"data":[],"errors":[
		{"status":"400","message":"unknown","details":{"product_ids":["7"]}},
		{"status":409,"message":"busy","details":{"field":"page","why":"locked"}},
		"plain words"]}`))
	want := []ErrorEntry{
		{Code: "400", Field: "product_ids", Message: "unknown", Details: `{"product_ids":["7"]}`},
		{Code: "409", Field: "page", Message: "busy", Details: `{"field":"page","why":"locked"}`},
		{Message: "plain words"},
	}

	_, whole := f.client.Subscription(t.Context())
	_, streamed := f.client.ExportPage(t.Context(), Place{}, Query{}, nil)
	for i, err := range []error{whole, streamed} {
		require.Equal(t, want, failureOf(t, err).Entries)
		require.ErrorContains(t, err, `JOOR answered 200: [400] product_ids: unknown`)
		require.Equal(t, want, f.shared.failures[i].Entries)
	}
}

func TestHTML502IsQuotedShortAndPrintable(t *testing.T) {
	t.Parallel()
	f := newFake(t, nil, answer(502, "<html>\r\n<h1>Bad\x00 Gateway\x1b[2J\xff</h1>"+strings.Repeat("é", 2<<20)))
	_, err := f.client.Subscription(t.Context())
	require.ErrorContains(t, err, "JOOR answered 502: <html> <h1>Bad Gateway [2J\ufffd</h1>")
	require.Less(t, len(err.Error()), 600)
}

func TestEndlessReplyIsRefusedAtTheLimit(t *testing.T) {
	t.Parallel()
	f := newFake(t, nil, func(w http.ResponseWriter, _ *http.Request) {
		for err := error(nil); err == nil; {
			_, err = w.Write([]byte(strings.Repeat(" ", 1<<16)))
		}
	})
	_, err := f.client.Subscription(t.Context())
	require.ErrorContains(t, err, "over the limit of 1 MiB")
}

func TestEchoedSecretsNeverReachAnError(t *testing.T) {
	t.Parallel()
	inJSON, err := json.Marshal(testPassword) // spells & as \u0026
	require.NoError(t, err)
	for name, echo := range map[string]string{
		"plain":            testPassword + " " + testClientSecret,
		"in a query":       url.QueryEscape(testPassword),
		"in JSON":          `{"sent":` + string(inJSON) + `}`,
		"in an entry":      `{"errors":[{"message":` + string(inJSON) + `,"details":{"sent":"granted-1"}}]}`,
		"the token":        "Bearer granted-1",
		"one we lack":      `{"signing_secret":"wörd"}`,
		"in a URL":         "see https://me:wörd@files.example/x?sig=wörd",
		"across the cut":   strings.Repeat("x", maxQuote-25) + testClientSecret,
		"a key in our URL": "key-in-the-query-string",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			body := echo
			if !strings.HasPrefix(echo, "{") {
				body = "visible " + echo
			}
			f := newFake(t, config.Values{config.StatsURL: "https://stats.example/?key=key-in-the-query-string"}, answer(400, body))
			_, err := f.client.Subscription(t.Context())
			shown := fmt.Sprintf("%v %+v", err, f.shared.failures)
			require.Regexp(t, `visible|\[redacted\]`, shown)
			require.NotRegexp(t, `wörd|w%C3|client-sec|granted-1|key-in`, shown)
		})
	}
}

func TestNetworkErrorNamesTheSettingAndNotTheURL(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer server.Close()
	f := newFake(t, config.Values{config.SubscriptionURL: server.URL + "/hidden-path?k=hidden"}, nil)
	_, err := f.client.Subscription(t.Context())
	require.Equal(t, Unreachable, failureOf(t, err).Kind)
	require.ErrorContains(t, err, "JOOR_SUBSCRIPTION_URL")
	require.NotContains(t, err.Error(), "hidden")
}

func TestTokenReplyOfAnotherShapeIsNotQuoted(t *testing.T) {
	t.Parallel()
	f := newFake(t, config.Values{config.TokenURL: serve(t, answer(200, `{"jwt":"hidden"}`))}, nil)
	err := f.client.Login(t.Context())
	require.ErrorContains(t, err, "access_token")
	require.NotContains(t, err.Error(), "hidden")
}

func TestRedirectCarriesTheTokenOnlyToTheSameOrigin(t *testing.T) {
	t.Parallel()
	seen := make(chan http.Header, 2)
	elsewhere := serve(t, func(w http.ResponseWriter, r *http.Request) {
		seen <- r.Header
		answer(200, activeReply)(w, r)
	})
	f := newFake(t, nil, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/subscription" {
			http.Redirect(w, r, "/moved", http.StatusFound)
			return
		}
		seen <- r.Header
		http.Redirect(w, r, elsewhere, http.StatusFound) // the same host, but another port
	})
	_, err := f.client.Subscription(t.Context())
	require.NoError(t, err)
	home, away := <-seen, <-seen
	require.Equal(t, "Bearer granted-1", home.Get("Authorization"))
	require.Empty(t, away.Get("Authorization"))
	require.Empty(t, away.Get("Referer"))
}

func TestPasswordDoesNotFollowARedirect(t *testing.T) {
	t.Parallel()
	var reached atomic.Bool
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { reached.Store(true) })
	redirect := serve(t, http.RedirectHandler(elsewhere, http.StatusTemporaryRedirect).ServeHTTP)
	f := newFake(t, config.Values{config.TokenURL: redirect}, nil)
	require.ErrorContains(t, f.client.Login(t.Context()), "JOOR answered 307: a redirect")
	require.False(t, reached.Load())
}

func TestMissingKeyIsNamedBeforeAnyCall(t *testing.T) {
	t.Parallel()
	f := newFake(t, config.Values{config.SubscriptionURL: ""}, answer(200, "[]"))
	_, err := f.client.Resume(t.Context())
	require.ErrorContains(t, err, "set JOOR_SUBSCRIPTION_URL")
	require.Zero(t, f.grants.Load()+f.calls.Load())

	_, err = f.client.ExportPage(t.Context(), Place{}, Query{}, nil)
	require.NoError(t, err, "the export does not need it")
}

func TestUnusableValuesAreRefusedWithoutQuotingURLs(t *testing.T) {
	t.Parallel()
	for _, bad := range []struct {
		key         config.Key
		value, want string
	}{
		{config.JoorEnv, "staging", "sandbox or production"},
		{config.ExportURL, "joor.example/hidden", "a whole URL"},
		{config.ExportURL, "http://joor.example/hidden", "loopback alone"},
		{config.ExportURL, "https://me:hidden@joor.example", "user name or password"},
		{config.ExportPaging, "link", "page, offset, cursor or none"},
		{config.Fields, "state=status", `"state" is not one of`},
		{config.Fields, "status", "needs JOOR's name"},
	} {
		err := CheckValue(bad.key, bad.value)
		require.ErrorContains(t, err, string(bad.key))
		require.ErrorContains(t, err, bad.want)
		require.NotContains(t, err.Error(), "hidden")
	}
	require.NoError(t, CheckValue(config.ExportURL, "http://[::1]:8000/export"))
	require.NoError(t, CheckValue(config.Fields, " status = state , "))
}
