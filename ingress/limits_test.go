package ingress

import (
	"context"
	"io"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/catalog"
)

func TestTheLargestBodyIsTakenAndOneByteMoreIsNot(t *testing.T) {
	t.Parallel()
	g := newRig(t)
	r := signed("d-1", strings.Repeat("x", catalog.MaxBody))
	require.Equal(t, "200 ok", g.send(r))
	require.Len(t, g.inbox.deliveries()[0].Body, catalog.MaxBody)

	const refused = "503 the body is over the limit of 32 MiB"
	r.body += "x"
	require.Equal(t, refused, g.sendText(r.String()[:1000]), "the length alone is enough")
	r.chunked = true
	require.Equal(t, refused, g.send(r))
}

func TestARequestWithoutASignatureIsRefusedUnread(t *testing.T) {
	t.Parallel()
	require.Contains(t, newRig(t).sendText("POST /webhooks/joor HTTP/1.1\r\nHost: test\r\nContent-Length: 100\r\n\r\n"), "503 the request has no Sig header")
}

func TestSlowSendersAreCutOff(t *testing.T) {
	t.Parallel()
	r := signed("d-1", strings.Repeat("x", 10_000))
	stalled := newRig(t, func(_ *Options, lim *limits) { lim.stallTime = 50 * time.Millisecond })
	require.Regexp(t, "^503 the body came too slowly.*50ms of silence", stalled.begin(r).write("x").answer())

	dripping := newRig(t, func(_ *Options, lim *limits) { lim.bodyTime = 200 * time.Millisecond }).begin(r)
	go func() {
		for t.Context().Err() == nil {
			dripping.write("x")
			time.Sleep(20 * time.Millisecond)
		}
	}()
	require.Regexp(t, "^503 the body came too slowly.*200ms in all", dripping.answer())

	headless := newRig(t, func(_ *Options, lim *limits) { lim.headerTime = 50 * time.Millisecond })
	_, err := io.ReadAll(headless.dial().write("POST /webhooks/joor HTTP/1.1\r\n"))
	require.NotErrorIs(t, err, os.ErrDeadlineExceeded, "the ingress must hang up first")
}

func TestABodyThatBreaksOffIsNotStored(t *testing.T) {
	t.Parallel()
	g := newRig(t)
	for n, chunked := range []bool{false, true} {
		r := signed("d-1", "{}")
		r.chunked = chunked
		require.NoError(t, g.begin(r).write("2").Close())
		g.await("the refusal", func() bool { return int(g.counts("rejections_total")["incomplete"]) == n+1 })
	}
	require.Zero(t, g.temporal.called())
}

func TestHoldingAllTheMemoryKeepsNobodyOut(t *testing.T) {
	t.Parallel()
	g := newRig(t, func(_ *Options, lim *limits) { lim.bufferBytes = 1000 })
	g.begin(signed("d-1", strings.Repeat("x", 1000)).with("forged"))
	require.Equal(t, "200 ok", g.send(signed("d-2", "{}")))
	require.Equal(t, "{}", string(g.temporal.deliveries()[0].Body))
}

func TestAFullSpoolDropsTheSlowestUnverifiedBody(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		s := newSpool(100)
		receive := func(size int) *spoolFile {
			f, err := s.create()
			require.NoError(t, err)
			require.NoFileExists(t, f.disk.Name())
			time.Sleep(time.Second)
			_, err = f.Write(make([]byte, size))
			require.NoError(t, err)
			return f
		}
		write := func(f *spoolFile, size int) error {
			_, err := f.Write(make([]byte, size))
			return err
		}
		verified := receive(10)
		verified.keep()
		slow, fast, newest := receive(40), receive(40), receive(40)
		require.ErrorIs(t, write(slow, 1), os.ErrClosed)
		require.NoError(t, write(fast, 1))
		require.NoError(t, write(verified, 1))

		fast.keep()
		require.ErrorIs(t, write(newest, 20), os.ErrClosed, "verified bodies make way for nobody")
		for _, f := range []*spoolFile{verified, slow, fast, newest} {
			f.discard()
		}
		require.Zero(t, s.used)
		require.Empty(t, s.unverified)
	})
}

func TestAFullSpoolNamesItsLimitAndEmpties(t *testing.T) {
	t.Parallel()
	g := newRig(t, func(_ *Options, lim *limits) { lim.spoolBytes = 1 << 20 })
	require.Contains(t, g.send(signed("d-1", strings.Repeat("x", 1<<20+1))), "503 bodies being received are at the limit of 1 MiB")
	for range 3 {
		require.Equal(t, "200 ok", g.send(signed("d-1", strings.Repeat("x", 1<<20))))
	}
}

func TestOnlyVerifiedBodiesCountTowardsTheBytesInFlight(t *testing.T) {
	t.Parallel()
	g := newRig(t, func(_ *Options, lim *limits) { lim.loadedBytes, lim.loadWait = 1<<20, 50*time.Millisecond })
	release := make(chan struct{})
	g.inbox.set(func(context.Context) error {
		<-release
		return nil
	})
	large := signed("d-1", strings.Repeat("x", 1<<20))
	g.begin(large.with("forged")).write(large.body[1:])
	first := g.dial().write(large.String())
	g.await("the first body", func() bool { return g.inbox.called() == 1 })

	require.Equal(t, "503 large bodies in flight are at the limit of 1 MiB", g.send(large))
	require.Equal(t, "200 ok", g.send(signed("d-2", "{}")))
	close(release)
	require.Equal(t, "200 ok", first.answer())
	require.Equal(t, "200 ok", g.send(large))
}

func TestIdleStrangersMakeWayForOthers(t *testing.T) {
	t.Parallel()
	g := newRig(t, func(_ *Options, lim *limits) { lim.strangers = 3 })
	known := g.dial()
	require.Equal(t, "200 ok", known.write(signed("d-1", "{}").String()).answer())
	oldest := g.dial()
	for range 10 {
		g.dial()
	}
	_, err := oldest.Read(make([]byte, 1))
	require.ErrorIs(t, err, io.EOF)
	require.Equal(t, "200 ok", g.send(signed("d-2", "{}")))
	require.Equal(t, "200 ok", known.write(signed("d-3", "{}").String()).answer())
}

func TestASenderThatReadsOnlyAfterWritingGetsItsRefusal(t *testing.T) {
	t.Parallel()
	c := newRig(t).dial()
	_, err := io.WriteString(c, "POST /webhooks/joor HTTP/1.1\r\nHost: test\r\nConnection: close\r\nContent-Length: 16000000\r\n\r\n"+strings.Repeat("x", 16_000_000))
	require.NoError(t, err)
	require.Contains(t, c.answer(), "503 the request has no Sig header")
}

func TestAStrangerGetsOneRequestOfAHundredLines(t *testing.T) {
	t.Parallel()
	g := newRig(t)
	withLines := func(n int) string {
		return "GET /healthz HTTP/1.1\r\nHost: test\r\n" + strings.Repeat("a:\n", n-2) + "\r\n"
	}
	require.Equal(t, "503 the headers are over the limit of 8 KiB or 100 lines", g.sendText(withLines(maxHeaderLines+1)))
	require.Equal(t, "200 ok", g.send(signed("d-1", strings.Repeat("a\n", 1000))), "a body's lines do not count")

	c := g.dial()
	require.Equal(t, "200 ok", c.write(withLines(maxHeaderLines)).answer())
	_, err := c.Read(make([]byte, 1))
	require.ErrorIs(t, err, io.EOF)
}
