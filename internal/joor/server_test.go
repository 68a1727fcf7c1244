package joor

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/config"
)

const (
	testPassword     = `p&ss "wörd"/1`
	testClientSecret = "client-secret-value"
	activeReply      = `{"status":"active","stats":{"expired_24h":0}}` // invented
)

// fake is a server that grants tokens and leaves every other reply to a test.
type fake struct {
	url    string
	grants atomic.Int32
	calls  atomic.Int32
	shared *fakeSharedState
	client *Client
}

func newFake(t *testing.T, settings config.Values, api http.HandlerFunc) *fake {
	t.Helper()
	f := &fake{shared: &fakeSharedState{}}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /auth/", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, `{"access_token":"granted-%d","expires_in":36000}`, f.grants.Add(1))
	})
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		f.calls.Add(1)
		api(w, r)
	})
	f.url = serve(t, mux.ServeHTTP)
	values := config.Values{
		config.TokenURL: f.url + "/auth/", config.APIURL: f.url + "/v4", config.AccountID: "222222",
		config.ClientID: "client", config.ClientSecret: testClientSecret, config.Username: "user", config.Password: testPassword,
		config.SubscriptionURL: f.url + "/subscription", config.ExportURL: f.url + "/export",
	}
	maps.Copy(values, settings)
	var err error
	f.client, err = New(config.Resolve(config.DefaultAccount, values, nil), f.shared)
	require.NoError(t, err)
	return f
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func answer(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func failureOf(t *testing.T, err error) *Error {
	t.Helper()
	var failure *Error
	require.ErrorAs(t, err, &failure)
	return failure
}

// fakeSharedState is a SharedState that remembers what it was told.
type fakeSharedState struct {
	mu       sync.Mutex
	waits    []time.Duration // what the next calls of Spend return
	spent    int
	holds    []time.Duration
	failures []Error
}

func (s *fakeSharedState) Spend(_ context.Context, _ Purpose, credits int) (wait time.Duration, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.waits) > 0 {
		wait, s.waits = s.waits[0], s.waits[1:]
		return wait, nil
	}
	s.spent += credits
	return 0, nil
}

func (s *fakeSharedState) Hold(_ context.Context, wait time.Duration) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.holds = append(s.holds, wait)
	return nil
}

func (s *fakeSharedState) Record(_ context.Context, failure *Error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failures = append(s.failures, *failure)
	return nil
}
