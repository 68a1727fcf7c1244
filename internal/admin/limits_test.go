package admin_test

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/testenv"
)

// stall sends a request and reads nothing of the reply.
func (h *harness) stall(path string) net.Conn {
	conn, err := net.Dial("tcp", strings.TrimPrefix(h.url, "http://"))
	require.NoError(h, err)
	h.Cleanup(func() { _ = conn.Close() })
	_, err = fmt.Fprintf(conn, "GET %s HTTP/1.1\r\nHost: localhost\r\n\r\n", path)
	require.NoError(h, err)
	return conn
}

func TestEachPathRefusesReadersPastItsOwnLimit(t *testing.T) {
	h := newHarness(t)
	h.put("default", "large", `"description":"`+strings.Repeat("x", 1<<20)+`"`) // more than a socket's buffers take
	h.create("small")

	// Each path's readers stay while the next is tried, which shows that the limits are apart.
	var stalled []net.Conn
	limits := []struct {
		stalls, quick string
		limit         int
	}{
		{"/products", "/products?after=large", 8},
		{"/products/large", "/products/small", 16},
		{"/changes?wait=60&after=" + h.get("/changes?after=0").Cursor, "/changes?after=0", 256},
	}
	for _, c := range limits {
		h.get(c.quick)
		for range c.limit {
			stalled = append(stalled, h.stall(c.stalls))
		}
		var refusal reply
		testenv.Eventually(t, func() (err error) {
			if h.inFlight.Load() < int64(len(stalled)) {
				return errors.New("not all readers have arrived")
			}
			if refusal, err = h.try(c.quick); err == nil && refusal.status == http.StatusOK {
				return errors.New("one more is served")
			}
			return err
		})
		require.Equal(t, "503 busy", fmt.Sprint(refusal.status, " ", refusal.Error))
		require.Contains(t, refusal.Message, fmt.Sprintf(" %d ", c.limit))
	}

	for _, conn := range stalled {
		require.NoError(t, conn.Close())
	}
	for _, c := range limits {
		testenv.Eventually(t, func() error {
			r, err := h.try(c.quick)
			if err == nil && r.status != http.StatusOK {
				return errors.New(r.Message)
			}
			return err
		})
	}
}
