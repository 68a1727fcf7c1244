package ingress

import (
	"context"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/ingress/receive"
)

func TestStraySlashesStillDeliver(t *testing.T) {
	t.Parallel()
	in := startIngress(t)
	for _, path := range []string{
		"/webhooks/joor/", "//webhooks//joor", "/webhooks/joor/default", "/webhooks/joor/default/",
		"/webhooks/./joor//default//", "/webhooks/joor?from=joor", "http://test/webhooks/joor",
	} {
		require.Equal(t, "200 ok", in.send(signed("d-1", "{}").to(path)), path)
	}
}

func TestEveryOtherPathAndMethodGets503(t *testing.T) {
	t.Parallel()
	in := startIngress(t)
	for _, method := range []string{"GET", "POST", "PUT", "DELETE", "OPTIONS", "TRACE", "CONNECT", "BREW", "get"} {
		for _, target := range []string{
			"/", "*", "/webhooks", "/webhooks/joor", "/webhooks/joor/a/b", "/webhooks/joor/nobody", "/webhooks/joor/panic",
			"/webhooks/joor/%00", "/webhooks/joor/a%2Fb", "/%zz", "/../..", "/metrics", "/debug/pprof", "test:80",
		} {
			require.Regexp(t, `^503 \w`, in.sendText(method+" "+target+" HTTP/1.1\r\nHost: test\r\n\r\n"), method+" "+target)
		}
	}
	require.Contains(t, in.logged(), "a fault of ours")
}

func TestWhatNetHTTPRefusesByItselfGets503(t *testing.T) {
	t.Parallel()
	in := startIngress(t)
	const post = "POST /webhooks/joor HTTP/1.1\r\nHost: test\r\n"
	for _, c := range []struct{ text, want string }{
		{"hello\r\n\r\n", "400"},
		{"GET /healthz HTTP/1.1\r\n\r\n", "missing required Host"},
		{"GET /healthz HTTP/3.0\r\nHost: test\r\n\r\n", "505"},
		{"GET /healthz HTTP/1.0\r\nExpect: nothing\r\n\r\n", "417"},
		{"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", "no such route"},
		{post + "Expect: nothing\r\n\r\n", "417"},
		{post + "Content-Length: -1\r\n\r\n", "400"},
		{post + "Transfer-Encoding: gzip\r\n\r\n", "501"},
		{post + "Padding: " + strings.Repeat("x", 2*receive.MaxHeaderBytes) + "\r\n\r\n", "the headers are over the limit of 8 KiB"},
	} {
		require.Regexp(t, "^503 .*"+c.want, in.sendText(c.text))

		reused := in.dial()
		require.Equal(t, "200 ok", reused.write(signed("d-1", "{}").String()).answer())
		require.Regexp(t, "^503 ", reused.write(c.text).answer())
	}
}

func TestAStopFinishesRequestsInFlight(t *testing.T) {
	t.Parallel()
	in := startIngress(t)
	release := make(chan struct{})
	in.temporal.set(func(ctx context.Context) error {
		<-release
		return ctx.Err()
	})
	storing := in.dial().write(signed("d-1", "{}").String())
	in.waitFor("the start", func() bool { return in.temporal.called() == 1 })
	sending := in.begin(signed("d-2", "{}"))

	stopped := make(chan error, 1)
	go func() { stopped <- in.stop() }()
	in.waitFor("the port to close", func() bool {
		c, err := new(net.Dialer).DialContext(t.Context(), "tcp", in.address)
		return err != nil || c.Close() != nil
	})
	require.Empty(t, stopped)
	close(release)
	require.Equal(t, "200 ok", storing.answer())
	require.Equal(t, "200 ok", sending.write("{}").answer())
	require.NoError(t, <-stopped)
}

// begin sends a request's headers, and returns once the ingress waits for its body.
func (in *testIngress) begin(r request) *client {
	in.t.Helper()
	head, _, _ := strings.Cut(r.String(), "\r\n\r\n")
	c := in.dial().write(head + "\r\nExpect: 100-continue\r\n\r\n")
	require.Equal(in.t, "100 ", c.answer())
	return c
}

func TestReadyForAnAccountMeansItCanBeVerified(t *testing.T) {
	t.Parallel()
	in := startIngress(t)
	in.waitFor("readiness", func() bool { return in.get("/readyz") == "200 ok" })
	require.Equal(t, "200 ok", in.get("/readyz?account=default"))
	require.Regexp(t, "^503 .*set JOOR_WEBHOOK_SECRET", in.get("/readyz?account=unset"))
	require.Contains(t, in.get("/readyz?account=nobody"), "503 no such account")

	in.temporal.set(failing)
	in.inbox.set(failing)
	in.waitFor("unreadiness", func() bool { return strings.HasPrefix(in.get("/readyz?account=default"), "503 neither") })
	require.Equal(t, "200 ok", in.get("/healthz"))
}

func TestReadyMeansThatEitherBackEndAnswers(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		temporal, inbox func(context.Context) error
		ready           bool
		after           time.Duration
	}{
		{frozen, nil, true, 0},
		{taking(time.Second), failing, true, time.Second},
		{failing, frozen, false, pingTime},
	} {
		synctest.Test(t, func(t *testing.T) {
			temporal := &backend{behaviour: c.temporal}
			r := readiness{starter: temporal, inbox: &backend{behaviour: c.inbox}}
			began := time.Now()
			for range 100 {
				require.Equal(t, c.ready, r.canStore())
			}
			require.Equal(t, c.after, time.Since(began))
			time.Sleep(pingTime)
			require.Equal(t, 1, temporal.called(), "a flood of checks must not reach the back ends")
		})
	}
}
