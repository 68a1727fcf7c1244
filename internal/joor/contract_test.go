package joor

// The contract suite: is this what JOOR publishes? testdata/SOURCES.md gives
// the origin of each fixture and fact.

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"joorsync/internal/config"
)

func published(t *testing.T, name string) []byte {
	t.Helper()
	body, err := os.ReadFile(filepath.Join("testdata", "published", name))
	require.NoError(t, err)
	return body
}

func TestContractTokenReply(t *testing.T) {
	t.Parallel()
	var token tokenReply
	require.NoError(t, json.Unmarshal(published(t, "token.json"), &token))
	require.Equal(t, tokenReply{AccessToken: "sample-access-token", ExpiresIn: 36000}, token)
}

func TestContractEnvelope(t *testing.T) {
	t.Parallel()
	envelope := published(t, "envelope.json")
	require.Equal(t, []ErrorEntry{{Code: "string", Message: "string"}}, parseErrors(envelope))
	require.Equal(t, "string", textOf(findInReply(envelope, "retailer_id")))
	require.Empty(t, parseErrors(published(t, "token.json")))
}

func TestContractHosts(t *testing.T) {
	t.Parallel()
	for _, want := range []struct {
		env string
		key config.Key
		url string
	}{
		{"sandbox", config.TokenURL, "https://atlas-sandbox.jooraccess.com/auth/"},
		{"sandbox", config.APIURL, "https://apisandbox.jooraccess.com/v4"},
		{"production", config.TokenURL, "https://atlas.jooraccess.com/auth/"},
	} {
		got, err := endpoint(config.Resolve("default", config.Values{config.JoorEnv: want.env}, nil), want.key)
		require.NoError(t, err)
		require.Equal(t, want.url, got.String())
	}
	_, err := endpoint(config.Resolve("default", nil, nil), config.APIURL)
	require.Error(t, err, "no host is guessed")
}

func TestContractRequests(t *testing.T) {
	t.Parallel()
	requests := make(chan *http.Request, 3)
	tokenURL := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.ParseMultipartForm(1<<20) == nil {
			requests <- r
			answer(200, string(published(t, "token.json")))(w, r)
		}
	})
	f := newFake(t, config.Values{config.TokenURL: tokenURL}, func(w http.ResponseWriter, r *http.Request) {
		requests <- r
		answer(200, `{"data":[],"errors":[]}`)(w, r)
	})
	_, err := f.client.ListProducts(t.Context(), []string{"1"})
	require.NoError(t, err)

	grant, get := <-requests, <-requests
	require.Equal(t, map[string][]string{
		"grant_type": {"password"}, "client_id": {"client"}, "client_secret": {testClientSecret},
		"username": {"user"}, "password": {testPassword},
	}, grant.MultipartForm.Value)
	require.Equal(t, "Bearer sample-access-token", get.Header.Get("Authorization"))
	require.Equal(t, "application/json", get.Header.Get("Content-Type"))
	require.Equal(t, "222222", get.URL.Query().Get("account"))
}

func TestContractCredits(t *testing.T) {
	t.Parallel()
	f := newFake(t, nil, answer(200, activeReply))
	_, err := f.client.Subscription(t.Context())
	require.NoError(t, err)
	require.Equal(t, 1, f.shared.spent, "a GET")
	_, err = f.client.Resume(t.Context())
	require.NoError(t, err)
	require.Equal(t, 1+5, f.shared.spent, "and a POST")
	require.Equal(t, 300*time.Second, CreditWindow)
}

func TestEveryFixtureHasASource(t *testing.T) {
	t.Parallel()
	sources, err := os.ReadFile("testdata/SOURCES.md")
	require.NoError(t, err)
	fixtures, err := os.ReadDir("testdata/published")
	require.NoError(t, err)
	require.NotEmpty(t, fixtures)
	for _, fixture := range fixtures {
		require.Contains(t, string(sources), "`published/"+fixture.Name()+"`")
	}
}
