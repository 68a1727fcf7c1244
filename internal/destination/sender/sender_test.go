package sender_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"joorsync/internal/destination"
	"joorsync/internal/destination/sender"
)

var (
	signing = []string{sender.NewSigningSecret()}
	named   = map[string]string{"key": "k3y/with+signs", "password": "pa55 wörd"}
	post    = destination.Request{Method: http.MethodPost, Body: []byte(`{"name":"Écru"}`)}
)

func parse(t testing.TB, text string) *destination.Definition {
	d, err := destination.Parse(text)
	require.NoError(t, err)
	return d
}

func serve(t testing.TB, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func newSender(t testing.TB, definition, url string) *sender.Sender {
	s, err := sender.New(parse(t, definition), sender.Secrets{URL: url, Signing: signing, Named: named})
	require.NoError(t, err)
	t.Cleanup(s.Close)
	return s
}

func TestTheReferenceLibraryVerifiesEitherSecret(t *testing.T) {
	t.Parallel()
	secrets := []string{sender.NewSigningSecret(), sender.NewSigningSecret(), sender.NewSigningSecret()}
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprint(w, r.Header.Get("webhook-id"))
		for _, secret := range secrets {
			verifier, err := standardwebhooks.NewWebhook(secret)
			assert.NoError(t, err)
			fmt.Fprint(w, " ", verifier.Verify(body, r.Header) == nil)
		}
	})
	s, err := sender.New(parse(t, ""), sender.Secrets{URL: url, Signing: secrets[:2]})
	require.NoError(t, err)
	defer s.Close()
	for _, request := range []destination.Request{post, {Method: http.MethodDelete}} {
		require.Equal(t, "200 OK\nmsg_1 true true false", s.Send(t.Context(), "msg_1", request).String())
	}
}

func TestARequestIsAddedToTheURL(t *testing.T) {
	t.Parallel()
	url := serve(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.RequestURI) })
	for _, c := range [][3]string{
		{"", "", "/"}, {"/a/?k=1", "", "/a/?k=1"}, {"", "/b", "/b"}, {"/a/", "?q=2", "/a/?q=2"},
		{"/a%2Fb/?k=1", "/..%2Fadmin%3Fx=1/%C3%A9%25?q=2", "/a%2Fb/..%2Fadmin%3Fx=1/%C3%A9%25?k=1&q=2"},
	} {
		reply := newSender(t, "", url+c[0]).Send(t.Context(), "msg_1", destination.Request{Method: http.MethodPut, Path: c[1]})
		require.Equal(t, c[2], string(reply.Body))
	}
}

func TestARedirectIsNotFollowed(t *testing.T) {
	t.Parallel()
	var calls atomic.Int32
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
	})
	require.Equal(t, 307, newSender(t, "", url).Send(t.Context(), "msg_1", post).Status)
	require.Equal(t, "no login: token_url answered 307 Temporary Redirect", newSender(t, oauth, url).Send(t.Context(), "msg_1", post).Failure)
	require.EqualValues(t, 2, calls.Load())
}

func TestALostAnswerIsReportedAndNotRepeated(t *testing.T) {
	t.Parallel()
	var calls atomic.Int32
	s := newSender(t, "", serve(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.ReadAll(r.Body)
		assert.Equal(t, "k", r.Header.Get("Idempotency-Key"))
		if calls.Add(1) == 2 { // on a connection that has been used, where Go would try again
			panic(http.ErrAbortHandler)
		}
	}))
	request := destination.Request{Method: http.MethodPut, Body: post.Body, Header: map[string]string{"Idempotency-Key": "k"}}
	require.Equal(t, "200 OK", s.Send(t.Context(), "msg_1", request).String())
	require.Equal(t, "no answer: the connection was closed", s.Send(t.Context(), "msg_2", request).String())
	require.EqualValues(t, 2, calls.Load())
}

func TestAReplyThatDoesNotEndIsGivenUp(t *testing.T) {
	t.Parallel()
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.ReadAll(r.Body)
		switch r.URL.Path {
		case "/silent":
			<-r.Context().Done()
		case "/broken":
			w.Header().Set("Content-Length", "99")
			fmt.Fprint(w, "half")
		case "/long":
			fmt.Fprint(w, strings.Repeat("x", 2<<20))
		}
	})
	require.Equal(t, "no answer: the timeout of 50ms passed", newSender(t, "timeout: 50ms", url+"/silent").Send(t.Context(), "msg_1", post).String())
	require.Equal(t, "200 OK (the reply broke off: the connection was closed)", newSender(t, "", url+"/broken").Send(t.Context(), "msg_1", post).String())
	require.True(t, newSender(t, "", url+"/long").Send(t.Context(), "msg_1", post).TooLong)
	require.Len(t, newSender(t, "errors: empty", url+"/long").Send(t.Context(), "msg_1", post).Body, 2<<20)
}

func TestConnectionsAreKept(t *testing.T) {
	t.Parallel()
	const concurrency = 8
	var mu sync.Mutex
	var together sync.WaitGroup
	peers := map[string]bool{}
	s := newSender(t, fmt.Sprint("concurrency: ", concurrency), serve(t, func(w http.ResponseWriter, r *http.Request) {
		together.Done()
		together.Wait()
		mu.Lock()
		defer mu.Unlock()
		peers[r.RemoteAddr] = true
		fmt.Fprint(w, "a body")
	}))
	for range 10 {
		together.Add(concurrency)
		var senders sync.WaitGroup
		for range concurrency {
			senders.Go(func() { assert.Equal(t, 200, s.Send(t.Context(), "msg_1", post).Status) })
		}
		senders.Wait()
	}
	mu.Lock()
	defer mu.Unlock()
	require.Less(t, len(peers), 3*concurrency, "Go's default would open 6 more each time")
}

// BenchmarkSend takes a change of 2 kB from the definition to the verdict, with the receiver in the same process.
func BenchmarkSend(b *testing.B) {
	url := serve(b, func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) })
	change := destination.Change{Type: destination.Created, Product: destination.Product{Account: "default", ID: "42", Content: destination.Content{
		[]byte(`{"name":"Linen shirt"}`), []byte("[" + strings.Repeat(`{"url":"https://images.example/SH-1/1.jpg","position":1},`, 35) + "{}]"),
	}}}
	for name, text := range map[string]string{"plain": "", "mapped": `request: '{path: ["p", .data.product_id], body: .data.product}'`} {
		b.Run(name, func(b *testing.B) {
			text := text + "\nconcurrency: 64"
			d, s, changes := parse(b, text), newSender(b, text, url), []destination.Change{change}
			b.SetParallelism(8)
			b.RunParallel(func(pb *testing.PB) {
				for pb.Next() {
					requests, _ := d.Requests(b.Context(), changes)
					reply := s.Send(b.Context(), requests[0].ID("nonce", changes, 0), requests[0])
					if verdict := d.Judge(b.Context(), changes, requests[0], reply, time.Now()); verdict.Outcome != destination.Taken {
						b.Error(verdict.Reason)
					}
				}
			})
		})
	}
}
