package ingress

import (
	"context"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/ingress/receive"
	"joorsync/internal/catalog"
)

func TestTheLargestBodyIsTakenAndOneByteMoreIsNot(t *testing.T) {
	t.Parallel()
	in := startIngress(t)
	r := signed("d-1", strings.Repeat("x", catalog.MaxBody))
	require.Equal(t, "200 ok", in.send(r))
	require.Len(t, in.inbox.deliveries()[0].Body, catalog.MaxBody)

	const refused = "503 the body is over the limit of 32 MiB"
	r.body += "x"
	require.Equal(t, refused, in.sendText(r.String()[:1000]), "the length alone is enough")
	r.chunked = true
	require.Equal(t, refused, in.send(r))
}

func TestARequestWithoutASignatureIsRefusedUnread(t *testing.T) {
	t.Parallel()
	require.Contains(t, startIngress(t).sendText("POST /webhooks/joor HTTP/1.1\r\nHost: test\r\nContent-Length: 100\r\n\r\n"), "503 the request has no Sig header")
}

func TestSlowSendersAreCutOff(t *testing.T) {
	t.Parallel()
	r := signed("d-1", strings.Repeat("x", 10_000))
	stalled := startIngress(t, func(_ *Options, lim *limits) { lim.StallTime = 50 * time.Millisecond })
	require.Regexp(t, "^503 the body came too slowly.*50ms of silence", stalled.begin(r).write("x").answer())

	dripping := startIngress(t, func(_ *Options, lim *limits) { lim.BodyTime = 200 * time.Millisecond }).begin(r)
	go func() {
		for t.Context().Err() == nil {
			dripping.write("x")
			time.Sleep(20 * time.Millisecond)
		}
	}()
	require.Regexp(t, "^503 the body came too slowly.*200ms in all", dripping.answer())

	headless := startIngress(t, func(_ *Options, lim *limits) { lim.HeaderTime = 50 * time.Millisecond })
	_, err := io.ReadAll(headless.dial().write("POST /webhooks/joor HTTP/1.1\r\n"))
	require.NotErrorIs(t, err, os.ErrDeadlineExceeded, "the ingress must hang up first")
}

func TestABodyThatBreaksOffIsNotStored(t *testing.T) {
	t.Parallel()
	in := startIngress(t)
	for n, chunked := range []bool{false, true} {
		r := signed("d-1", "{}")
		r.chunked = chunked
		require.NoError(t, in.begin(r).write("2").Close())
		in.waitFor("the refusal", func() bool { return int(in.counts("rejections_total")["incomplete"]) == n+1 })
	}
	require.Zero(t, in.temporal.called())
}

func TestHoldingAllTheMemoryKeepsNobodyOut(t *testing.T) {
	t.Parallel()
	in := startIngress(t, func(_ *Options, lim *limits) { lim.SmallBytes = 1000 })
	in.begin(signed("d-1", strings.Repeat("x", 1000)).with("forged"))
	require.Equal(t, "200 ok", in.send(signed("d-2", "{}")))
	require.Equal(t, "{}", string(in.temporal.deliveries()[0].Body))
}

func TestAFullSpoolNamesItsLimitAndEmpties(t *testing.T) {
	t.Parallel()
	in := startIngress(t, func(_ *Options, lim *limits) { lim.SpoolBytes = 1 << 20 })
	require.Contains(t, in.send(signed("d-1", strings.Repeat("x", 1<<20+1))), "503 bodies being received are at the limit of 1 MiB")
	for range 3 {
		require.Equal(t, "200 ok", in.send(signed("d-1", strings.Repeat("x", 1<<20))))
	}
}

func TestOnlyVerifiedBodiesCountTowardsTheBytesInFlight(t *testing.T) {
	t.Parallel()
	in := startIngress(t, func(_ *Options, lim *limits) { lim.LoadedBytes, lim.LoadTime = 1<<20, 50*time.Millisecond })
	release := make(chan struct{})
	in.inbox.set(func(context.Context) error {
		<-release
		return nil
	})
	large := signed("d-1", strings.Repeat("x", 1<<20))
	in.begin(large.with("forged")).write(large.body[1:])
	first := in.dial().write(large.String())
	in.waitFor("the first body", func() bool { return in.inbox.called() == 1 })

	require.Equal(t, "503 large bodies in flight are at the limit of 1 MiB", in.send(large))
	require.Equal(t, "200 ok", in.send(signed("d-2", "{}")))
	close(release)
	require.Equal(t, "200 ok", first.answer())
	require.Equal(t, "200 ok", in.send(large))
}

func TestIdleUnverifiedConnectionsMakeWayForOthers(t *testing.T) {
	t.Parallel()
	in := startIngress(t, func(_ *Options, lim *limits) { lim.UnverifiedConns = 3 })
	known := in.dial()
	require.Equal(t, "200 ok", known.write(signed("d-1", "{}").String()).answer())
	oldest := in.dial()
	for range 10 {
		in.dial()
	}
	_, err := oldest.Read(make([]byte, 1))
	require.ErrorIs(t, err, io.EOF)
	require.Equal(t, "200 ok", in.send(signed("d-2", "{}")))
	require.Equal(t, "200 ok", known.write(signed("d-3", "{}").String()).answer())
}

func TestASenderThatReadsOnlyAfterWritingGetsItsRefusal(t *testing.T) {
	t.Parallel()
	c := startIngress(t).dial()
	_, err := io.WriteString(c, "POST /webhooks/joor HTTP/1.1\r\nHost: test\r\nConnection: close\r\nContent-Length: 16000000\r\n\r\n"+strings.Repeat("x", 16_000_000))
	require.NoError(t, err)
	require.Contains(t, c.answer(), "503 the request has no Sig header")
}

func TestAnUnverifiedSenderGetsOneRequestOfAHundredLines(t *testing.T) {
	t.Parallel()
	in := startIngress(t)
	withLines := func(n int) string {
		return "GET /healthz HTTP/1.1\r\nHost: test\r\n" + strings.Repeat("a:\n", n-2) + "\r\n"
	}
	require.Equal(t, "503 the headers are over the limit of 8 KiB or 100 lines", in.sendText(withLines(receive.MaxHeaderLines+1)))
	require.Equal(t, "200 ok", in.send(signed("d-1", strings.Repeat("a\n", 1000))), "a body's lines do not count")

	c := in.dial()
	require.Equal(t, "200 ok", c.write(withLines(receive.MaxHeaderLines)).answer())
	_, err := c.Read(make([]byte, 1))
	require.ErrorIs(t, err, io.EOF)
}
