package destinations_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"joorsync/internal/destination"
	"joorsync/internal/destination/sender"
)

// akeneoStandIn is not Akeneo. It is written from the facts in SOURCES.md, and its messages are made up.
// It refuses a product whose name is "bad", and passes on the lines that it is sent.
func akeneoStandIn(t *testing.T, sent chan<- []string) string {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /api/oauth/v1/token", func(w http.ResponseWriter, r *http.Request) {
		id, secret, _ := r.BasicAuth()
		assert.Equal(t, []string{"YOUR_CLIENT_ID", "the-client-secret", "password", "YOUR_USERNAME", "the-password"},
			[]string{id, secret, r.PostFormValue("grant_type"), r.PostFormValue("username"), r.PostFormValue("password")})
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"access_token":"the-token","expires_in":3600,"token_type":"bearer","scope":null,"refresh_token":"unused"}`)
	})
	mux.HandleFunc("PATCH /api/rest/v1/products", func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "Bearer the-token", r.Header.Get("Authorization"))
		assert.Equal(t, "application/vnd.akeneo.collection+json", r.Header.Get("Content-Type"))
		body, _ := io.ReadAll(r.Body)
		lines := strings.Split(strings.TrimSuffix(string(body), "\n"), "\n")
		for i, line := range lines {
			var product struct{ Identifier string }
			assert.NoError(t, json.Unmarshal([]byte(line), &product))
			outcome := `"status_code":204`
			if strings.Contains(line, `"data":"bad"`) {
				outcome = `"status_code":422,"message":"A made-up refusal."`
			}
			fmt.Fprintf(w, `{"line":%d,"identifier":%q,%s}`+"\n", i+1, product.Identifier, outcome)
		}
		sent <- lines
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

func TestAkeneoIsSentLinesAndRefusesOne(t *testing.T) {
	t.Parallel()
	d, sent := recipe(t, "akeneo"), make(chan []string, 1)
	require.LessOrEqual(t, d.Batch, 100)
	require.LessOrEqual(t, d.Concurrency, 4)
	s, err := sender.New(d, sender.Secrets{
		URL: akeneoStandIn(t, sent), Signing: []string{sender.NewSigningSecret()},
		Named: map[string]string{"client_secret": "the-client-secret", "password": "the-password"},
	})
	require.NoError(t, err)
	defer s.Close()
	changes := []destination.Change{
		change(destination.Updated, "1", "Linen shirt"), change(destination.Created, "2", "bad"), change(destination.Deleted, "3", "Coat"),
	}
	requests, err := d.Requests(t.Context(), changes)
	require.NoError(t, err)
	require.Len(t, requests, 1)

	verdict := d.Judge(t.Context(), changes, requests[0], s.Send(t.Context(), "msg_1", requests[0]), time.Now())
	require.Equal(t, destination.Taken, verdict.Outcome, verdict.Reason)
	require.Equal(t, map[int]string{1: "422 A made-up refusal."}, verdict.Refused)
	lines := <-sent
	require.JSONEq(t, `{"identifier":"default.1","enabled":true,"values":{
		"name":[{"locale":null,"scope":null,"data":"Linen shirt"}],
		"description":[{"locale":null,"scope":null,"data":null}],
		"wholesale_price":[{"locale":null,"scope":null,"data":[{"amount":"62.00","currency":"EUR"},{"amount":"65.00","currency":"USD"}]}]}}`, lines[0])
	require.JSONEq(t, `{"identifier":"default.3","enabled":false}`, lines[2])
}

func TestAkeneoMustAnswerEveryLine(t *testing.T) {
	t.Parallel()
	changes := []destination.Change{change(destination.Created, "1", "Shirt"), change(destination.Created, "2", "Coat")}
	const first, second = `{"line":1,"status_code":201}` + "\n", `{"line":2,"status_code":204}`
	for body, want := range map[string]destination.Outcome{
		first + second: destination.Taken,
		first:          destination.Failed,
		"":             destination.Failed,
		"<h1>Log in":   destination.Failed,
	} {
		reply := destination.Reply{Status: http.StatusOK, Body: []byte(body)}
		verdict := recipe(t, "akeneo").Judge(t.Context(), changes, destination.Request{}, reply, time.Now())
		require.Equal(t, want, verdict.Outcome, body)
		require.Empty(t, verdict.Refused)
	}
}
