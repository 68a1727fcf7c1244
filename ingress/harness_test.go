package ingress

import (
	"bufio"
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"

	"joorsync/internal/catalog"
	"joorsync/internal/config"
)

const testTimeout = time.Minute

// backend stands in for Temporal or the inbox, and behaves as a test tells it to.
type backend struct {
	mu        sync.Mutex
	behaviour func(context.Context) error
	calls     int
	taken     []catalog.Delivery
}

func failing(context.Context) error { return errors.New("connect to db.internal: refused") }

func frozen(ctx context.Context) error {
	<-ctx.Done()
	return ctx.Err()
}

func taking(d time.Duration) func(context.Context) error {
	return func(ctx context.Context) error {
		time.Sleep(d)
		return ctx.Err()
	}
}

func (b *backend) set(behaviour func(context.Context) error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.behaviour = behaviour
}

func (b *backend) Ping(ctx context.Context) error {
	b.mu.Lock()
	behaviour := b.behaviour
	b.calls++
	b.mu.Unlock()
	if behaviour == nil {
		return nil
	}
	return behaviour(ctx)
}

func (b *backend) Put(ctx context.Context, d catalog.Delivery) error {
	if err := b.Ping(ctx); err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.taken = append(b.taken, d)
	return nil
}

func (b *backend) StartDelivery(ctx context.Context, d catalog.Delivery) (bool, error) {
	return true, b.Put(ctx, d)
}

func (b *backend) deliveries() []catalog.Delivery {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.taken)
}

func (b *backend) called() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.calls
}

type noJournal struct{}

func (noJournal) Accepted(string)        {}
func (noJournal) Refused(string, string) {}

// testIngress is an ingress on a real socket.
type testIngress struct {
	t               *testing.T
	address         string
	temporal, inbox backend
	registry        *prometheus.Registry
	stop            func() error
	loading         atomic.Bool

	mu       sync.Mutex
	accounts map[string]config.Values
	log      bytes.Buffer
}

func scheme(changes config.Values) config.Values {
	values := config.Values{
		config.WebhookSecret: "key", config.WebhookSecretPrevious: "old key", config.SignedContent: "{timestamp}.{body}",
		config.SignatureHeader: "Sig", config.TimestampHeader: "Time", config.DeliveryIDHeader: "Id",
	}
	maps.Copy(values, changes)
	return values
}

// startIngress makes every time limit generous before adjust sees it, so that a busy machine fails no test.
func startIngress(t *testing.T, adjust ...func(*Options, *limits)) *testIngress {
	t.Helper()
	in := &testIngress{t: t, registry: prometheus.NewRegistry(), accounts: map[string]config.Values{"default": scheme(nil), "unset": nil}}
	opts := Options{
		Accounts: in, Starter: &in.temporal, Inbox: &in.inbox, Journal: noJournal{}, Metrics: in.registry,
		Log: slog.New(slog.NewTextHandler(in, nil)), Tolerance: 5 * time.Minute,
	}
	lim := defaultLimits
	for _, d := range []*time.Duration{
		&lim.HeaderTime, &lim.BodyTime, &lim.StallTime, &lim.AnswerTime, &lim.LoadTime, &lim.DiscardTime, &lim.slowStart, &lim.slowPut,
	} {
		*d = 2 * testTimeout
	}
	for _, f := range adjust {
		f(&opts, &lim)
	}
	ln, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	in.address = ln.Addr().String()
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() { done <- serve(ctx, ln, opts, lim) }()
	in.stop = sync.OnceValue(func() error { cancel(); return <-done })
	t.Cleanup(func() { require.NoError(t, in.stop()) })
	return in
}

func (in *testIngress) setAccount(name string, values config.Values) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.accounts[name] = values
}

func (in *testIngress) Lookup(name string) (config.Account, bool) {
	if name == "panic" {
		panic("a fault of ours")
	}
	return config.Fixed(in.All()).Lookup(name)
}

func (in *testIngress) Loaded() bool { return !in.loading.Load() }

func (in *testIngress) All() (all []config.Account) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for name, values := range in.accounts {
		all = append(all, config.Resolve(name, nil, values))
	}
	return all
}

func (in *testIngress) Write(p []byte) (int, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.log.Write(p)
}

func (in *testIngress) logged() string {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.log.String()
}

// counts returns a counter's series, keyed by their label values.
func (in *testIngress) counts(name string) map[string]float64 {
	families, err := in.registry.Gather()
	require.NoError(in.t, err)
	counts := map[string]float64{}
	for _, family := range families {
		for _, metric := range family.GetMetric() {
			if family.GetName() == "joorsync_ingress_"+name {
				var labels []string
				for _, label := range metric.GetLabel() {
					labels = append(labels, label.GetValue())
				}
				counts[strings.Join(labels, " ")] = metric.GetCounter().GetValue()
			}
		}
	}
	return counts
}

func (in *testIngress) waitFor(what string, done func() bool) {
	in.t.Helper()
	require.Eventually(in.t, done, testTimeout, 5*time.Millisecond, what)
}

// request is a webhook request, written out by hand so that it can be wrong in any way.
type request struct {
	path, secret, id, body string
	at                     time.Time
	chunked                bool
}

func signed(id, body string) request {
	return request{path: "/webhooks/joor", secret: "key", id: id, body: body, at: time.Now()}
}

func (r request) to(path string) request     { r.path = path; return r }
func (r request) with(secret string) request { r.secret = secret; return r }

func mac(secret, content string) []byte {
	h := hmac.New(sha256.New, []byte(secret))
	h.Write([]byte(content))
	return h.Sum(nil)
}

func (r request) String() string {
	at := strconv.FormatInt(r.at.Unix(), 10)
	head := fmt.Sprintf("POST %s HTTP/1.1\r\nHost: test\r\nId: %s\r\nTime: %s\r\nSig: %x\r\n", r.path, r.id, at, mac(r.secret, at+"."+r.body))
	if r.chunked {
		return fmt.Sprintf("%sTransfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n", head, len(r.body), r.body)
	}
	return fmt.Sprintf("%sContent-Length: %d\r\n\r\n%s", head, len(r.body), r.body)
}

type client struct {
	net.Conn
	t       *testing.T
	answers *bufio.Reader
}

func (in *testIngress) dial() *client {
	c, err := new(net.Dialer).DialContext(in.t.Context(), "tcp", in.address)
	require.NoError(in.t, err)
	require.NoError(in.t, c.SetDeadline(time.Now().Add(testTimeout)))
	in.t.Cleanup(func() { _ = c.Close() })
	return &client{c, in.t, bufio.NewReader(c)}
}

// write ignores errors: the ingress may answer and hang up before it has read everything.
func (c *client) write(text string) *client {
	_, _ = io.WriteString(c, text)
	return c
}

// answer returns the status code and the body, as in "200 ok".
func (c *client) answer() string {
	c.t.Helper()
	resp, err := http.ReadResponse(c.answers, nil)
	require.NoError(c.t, err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	require.NoError(c.t, err)
	return fmt.Sprintf("%d %s", resp.StatusCode, bytes.TrimSpace(body))
}

func (in *testIngress) sendText(text string) string {
	in.t.Helper()
	c := in.dial()
	defer c.Close()
	return c.write(text).answer()
}

func (in *testIngress) send(r request) string {
	in.t.Helper()
	return in.sendText(r.String())
}

func (in *testIngress) get(target string) string {
	in.t.Helper()
	return in.sendText("GET " + target + " HTTP/1.1\r\nHost: test\r\n\r\n")
}
