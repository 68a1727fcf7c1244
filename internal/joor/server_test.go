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
	ledger *books
	client *Client
}

func newFake(t *testing.T, settings config.Values, api http.HandlerFunc) *fake {
	t.Helper()
	f := &fake{ledger: &books{}}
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
	f.client, err = New(config.Resolve(config.DefaultAccount, values, nil), f.ledger)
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

// books is a Ledger that remembers what it was told.
type books struct {
	mu       sync.Mutex
	waits    []time.Duration // what the next calls of Spend return
	spent    int
	holds    []time.Duration
	failures []Error
}

func (b *books) Spend(_ context.Context, _ Purpose, credits int) (wait time.Duration, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.waits) > 0 {
		wait, b.waits = b.waits[0], b.waits[1:]
		return wait, nil
	}
	b.spent += credits
	return 0, nil
}

func (b *books) Hold(_ context.Context, wait time.Duration) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.holds = append(b.holds, wait)
	return nil
}

func (b *books) Record(_ context.Context, failure *Error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.failures = append(b.failures, *failure)
	return nil
}
