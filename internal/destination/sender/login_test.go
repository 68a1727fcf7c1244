package sender_test

import (
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const oauth = "auth: {oauth2: {token_url: /token, client_id: me, client_secret: key}}"

func grant(w http.ResponseWriter, token, expiresIn string) {
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"access_token":%q,"expires_in":%s}`, token, expiresIn)
}

func TestAFixedLoginIsSent(t *testing.T) {
	t.Parallel()
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.Header.Get("Authorization"), "|", r.Header.Get("X-Key"))
	})
	for definition, want := range map[string]string{
		"":                    "|",
		"auth: {bearer: key}": "Bearer k3y/with+signs|",
		"auth: {basic: {username: me, password_secret: password}}":     "Basic bWU6cGE1NSB3w7ZyZA==|",
		"auth: {header: {name: x-key, prefix: 'Token ', secret: key}}": "|Token k3y/with+signs",
	} {
		require.Equal(t, want, string(newSender(t, definition, url).Send(t.Context(), "msg_1", post).Body))
	}
}

func TestATokenIsAskedForAsTheDefinitionSays(t *testing.T) {
	t.Parallel()
	asked := make(chan string, 1)
	tokenURL := serve(t, func(w http.ResponseWriter, r *http.Request) {
		id, _, _ := r.BasicAuth()
		assert.NoError(t, r.ParseForm())
		asked <- id + " " + r.PostForm.Encode()
		grant(w, "t", "null")
	})
	url := serve(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Header.Get("Authorization")) })
	for more, want := range map[string]string{
		"scope: a b, audience: c":                  "me audience=c&grant_type=client_credentials&scope=a+b",
		"client_in: body":                          " client_id=me&client_secret=k3y%2Fwith%2Bsigns&grant_type=client_credentials",
		"username: you, password_secret: password": "me grant_type=password&password=pa55+w%C3%B6rd&username=you",
	} {
		s := newSender(t, fmt.Sprintf("auth: {oauth2: {token_url: %q, client_id: me, client_secret: key, %s}}", tokenURL, more), url)
		require.Equal(t, "Bearer t", string(s.Send(t.Context(), "msg_1", post).Body))
		require.Equal(t, want, <-asked)
	}
}

func TestATokenIsSharedAndRenewedOnce(t *testing.T) {
	t.Parallel()
	var issued, valid, calls atomic.Int32
	s := newSender(t, oauth, serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/token" {
			grant(w, fmt.Sprint("token-", issued.Add(1)), `"3600"`)
		} else if calls.Add(1); r.Header.Get("Authorization") != fmt.Sprint("Bearer token-", valid.Load()) {
			w.WriteHeader(http.StatusUnauthorized)
		}
	})+"/api/products")
	for round := range int32(2) {
		valid.Store(round + 1)
		var senders sync.WaitGroup
		for range 20 {
			senders.Go(func() { assert.Equal(t, 200, s.Send(t.Context(), "msg_1", post).Status) })
		}
		senders.Wait()
		require.Equal(t, round+1, issued.Load())
	}
	valid.Store(0)
	calls.Store(0)
	require.Equal(t, 401, s.Send(t.Context(), "msg_1", post).Status)
	require.EqualValues(t, 2, calls.Load())
}

func TestARefusedLoginKeepsTheEndpointsWords(t *testing.T) {
	t.Parallel()
	reply := newSender(t, oauth, serve(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/token", r.URL.Path)
		w.Header().Set("Retry-After", "9")
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprintf(w, `{"error":"invalid_client","got":%q}`, r.Header.Get("Authorization"))
	})).Send(t.Context(), "msg_1", post)
	require.Zero(t, reply.Status)
	require.Equal(t, `no login: token_url answered 400 Bad Request {"error":"invalid_client","got":"Basic [redacted]"}`, reply.Failure)
	require.Equal(t, "9", reply.Header.Get("Retry-After"))
}
