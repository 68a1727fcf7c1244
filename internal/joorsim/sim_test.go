package joorsim_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"joorsync/internal/joorsim"
)

// start returns a simulator whose webhooks all get the given status.
func start(t *testing.T, opts joorsim.Options, status int) *joorsim.Sim {
	t.Helper()
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
	}))
	t.Cleanup(endpoint.Close)
	opts.Speedup = 50_000
	sim := joorsim.New(opts)
	t.Cleanup(sim.Close)
	sim.DeliverTo(endpoint.URL)
	return sim
}

func logIn(t *testing.T, sim *joorsim.Sim) string {
	t.Helper()
	env := sim.Env()
	login, err := http.PostForm(env["JOOR_TOKEN_URL"], url.Values{
		"grant_type": {"password"}, "client_id": {env["JOOR_CLIENT_ID"]}, "client_secret": {env["JOOR_CLIENT_SECRET"]},
		"username": {env["JOOR_USERNAME"]}, "password": {env["JOOR_PASSWORD"]},
	})
	require.NoError(t, err)
	defer login.Body.Close()
	var token struct {
		Value string `json:"access_token"`
	}
	require.NoError(t, json.UnmarshalRead(login.Body, &token))
	return token.Value
}

type response struct {
	status int
	header http.Header
	body   string
	err    error // from reading the body
}

// fetch makes one request. An empty token means no Authorization header.
func fetch(t *testing.T, method, url, token string) response {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, url, nil)
	require.NoError(t, err)
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	resp, err := http.DefaultClient.Do(req)
	require.NoError(t, err)
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	return response{resp.StatusCode, resp.Header, string(data), err}
}

// call logs in and makes one API call. The error is that of reading the body.
func call(t *testing.T, sim *joorsim.Sim, method, setting, suffix string) (status int, body string, err error) {
	t.Helper()
	env := sim.Env()
	path, query, _ := strings.Cut(suffix, "?")
	r := fetch(t, method, env[setting]+path+"?account="+env["JOOR_ACCOUNT_ID"]+"&"+query, logIn(t, sim))
	return r.status, r.body, r.err
}

func reply(t *testing.T, sim *joorsim.Sim, method, setting, suffix string) string {
	t.Helper()
	status, body, err := call(t, sim, method, setting, suffix)
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, status, body)
	return body
}

const subscription, export = "JOOR_SUBSCRIPTION_URL", "JOOR_EXPORT_URL"

func TestDeliveryExpiresAfterFourFailedAttempts(t *testing.T) {
	t.Parallel()
	sim := start(t, joorsim.Options{}, http.StatusTemporaryRedirect)
	sim.Send(sim.Create())
	require.NoError(t, sim.Wait(t.Context()))

	require.Contains(t, reply(t, sim, "GET", subscription, ""), `"expired_24h":1`)
	listed := reply(t, sim, "GET", subscription, "/deliveries")
	require.Equal(t, 3, strings.Count(listed, `"status":"failed","http_status":307`))
	require.Equal(t, 1, strings.Count(listed, `"status":"expired"`))
}

func TestDisorderRepeatsDelaysAndFails(t *testing.T) {
	t.Parallel()
	sim := start(t, joorsim.Options{Products: 5, Connections: 1}, http.StatusOK)
	send := func() (ids []string) {
		earlier := sim.Stats().Attempts
		for range 100 {
			sim.Send(sim.RandomChange())
		}
		require.NoError(t, sim.Wait(t.Context()))
		for _, a := range sim.Attempts()[earlier:] {
			ids = append(ids, a.ID)
		}
		return ids
	}
	require.True(t, slices.IsSorted(send()))
	sim.SetDisorder(joorsim.Disorder{Delay: 0.3})
	require.False(t, slices.IsSorted(send()))
	sim.SetDisorder(joorsim.Disorder{Repeat: 1})
	require.Len(t, send(), 200)
	sim.SetDisorder(joorsim.Disorder{Fail: 0.2})
	send()
	require.InDelta(t, 25, sim.Stats().Failed, 15)
}

func TestRepeatedFailureSuspends(t *testing.T) {
	t.Parallel()
	sim := start(t, joorsim.Options{SuspendAfter: 2}, http.StatusServiceUnavailable)
	sim.Send(sim.Create())
	require.NoError(t, sim.Wait(t.Context()))
	require.Contains(t, reply(t, sim, "GET", subscription, ""), `"status":"suspended"`)
	require.Equal(t, 1, sim.Stats().Backlog)
	require.Zero(t, sim.Stats().Expired)
}

func TestResumeReplaysAShortBacklogAndDropsALongOne(t *testing.T) {
	t.Parallel()
	sim := start(t, joorsim.Options{ReplayLimit: 2}, http.StatusOK)
	resumeAfter := func(deliveries ...joorsim.Delivery) string {
		sim.Suspend()
		sim.Send(deliveries...)
		require.NoError(t, sim.Wait(t.Context()))
		answer := reply(t, sim, "POST", subscription, "/resume")
		require.NoError(t, sim.Wait(t.Context()))
		return answer
	}
	require.Contains(t, resumeAfter(sim.Create(), sim.Create(), sim.Create()), `"full_resync_advised":true`)
	require.Empty(t, sim.Attempts())
	require.Contains(t, resumeAfter(sim.Create(), sim.Create()), `"full_resync_advised":false`)
	require.Len(t, sim.Attempts(), 2)
}

func TestCallsPastTheCreditsGet429(t *testing.T) {
	t.Parallel()
	sim := start(t, joorsim.Options{Credits: 6, CreditWindow: time.Hour}, http.StatusOK)
	reply(t, sim, "POST", subscription, "/resume")
	reply(t, sim, "GET", subscription, "")
	status, _, _ := call(t, sim, "GET", subscription, "")
	require.Equal(t, http.StatusTooManyRequests, status)
	require.Equal(t, 6, sim.Stats().PeakCredits)
}

func TestExportPagesTheLiveProducts(t *testing.T) {
	t.Parallel()
	for _, lines := range []bool{false, true} {
		sim := start(t, joorsim.Options{Products: 6, PageSize: 4, JSONLines: lines}, http.StatusOK)
		sim.Delete("100002")
		for query, rows := range map[string]int{
			"?page=1": 4, "?page=2": 1, "?page=3": 0, "?page=1&product_ids=100001,100002,7": 1,
		} {
			require.Equal(t, rows, strings.Count(reply(t, sim, "GET", export, query), "version_at"), query)
		}
		listed := reply(t, sim, "GET", "JOOR_API_URL", "/products?product_ids=100001,100002")
		require.Contains(t, listed, "100001")
		require.NotContains(t, listed, "100002")

		sim.BreakExport(1)
		_, _, err := call(t, sim, "GET", export, "?page=1")
		require.ErrorIs(t, err, io.ErrUnexpectedEOF)
	}
}
