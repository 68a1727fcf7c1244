package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"github.com/stretchr/testify/require"

	"joorsync/internal/catalog"
	"joorsync/internal/testenv"
)

func TestAdminPortServesReadsBehindTheTokenAndMetricsWithout(t *testing.T) {
	t.Parallel()
	stack := testenv.NewStack(t, testenv.Options{})
	s := inspection{stack, stack.Serve("JOORSYNC_ADMIN_TOKEN=s3cret")}
	s.send(t, "created", inspectEvent("created", "SS26/42", 1, `"skus"`, `"prices":[{"wholesale":19.90}]`))

	get := func(url, token string, status int) string {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
		require.NoError(t, err)
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		require.Equal(t, status, response.StatusCode, string(body))
		return string(body)
	}
	require.Contains(t, get(s.serve.AdminURL+"/products/SS26%2F42", "s3cret", http.StatusOK), `"wholesale":19.90`)
	require.Contains(t, get(s.serve.AdminURL+"/changes?after=0", "s3cret", http.StatusOK), `"product_id":"SS26/42"`)
	get(s.serve.AdminURL+"/products", "", http.StatusUnauthorized)
	get(s.serve.AdminURL+"/metrics", "", http.StatusOK)
}

func TestStalledReadersAreRefusedAndCostBoundedMemory(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the peak is read from /proc")
	}
	t.Parallel()
	stack := testenv.NewStack(t, testenv.Options{})
	mirror := testenv.MirrorAt(t, stack.DatabaseURL)
	for i := range 50 {
		body := inspectEvent("created", fmt.Sprint(i), 1, `"core"`, `"description":"`+strings.Repeat("x", 100<<10)+`"`)
		_, err := mirror.Deliveries.Apply(t.Context(), []catalog.Delivery{{Account: "default", ID: fmt.Sprint(i), ReceivedAt: catalog.Arrival(time.Now()), Body: []byte(body)}})
		require.NoError(t, err)
	}
	p := stack.Start("ingress")
	p.AwaitLog("connected to the inbox")
	peak := func() uint64 {
		proc, err := procfs.NewProc(p.Pid())
		require.NoError(t, err)
		status, err := proc.NewStatus()
		require.NoError(t, err)
		return status.VmHWM >> 20
	}
	ask := func(path string) net.Conn {
		conn, err := net.Dial("tcp", strings.TrimPrefix(p.AdminURL, "http://"))
		require.NoError(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		require.NoError(t, conn.SetDeadline(time.Now().Add(testenv.Patience)))
		_, _ = fmt.Fprintf(conn, "GET %s HTTP/1.1\r\nHost: localhost\r\n\r\n", path) // a closed connection shows in the read
		return conn
	}
	statusOf := func(conn net.Conn) string {
		line := make([]byte, len("HTTP/1.1 200"))
		if _, err := io.ReadFull(conn, line); err != nil {
			require.NotErrorIs(t, err, os.ErrDeadlineExceeded)
			return "closed"
		}
		return string(line[len("HTTP/1.1 "):])
	}

	idle := peak()
	head, err := mirror.Feed.Head(t.Context())
	require.NoError(t, err)
	for range 300 {
		ask(fmt.Sprint("/changes?wait=60&after=", head.Seq))
	}
	var readers []net.Conn
	for range 100 {
		readers = append(readers, ask("/products?limit=1000"))
	}
	answers := map[string]int{}
	for _, conn := range readers {
		answers[statusOf(conn)]++
	}
	t.Logf("peak RSS: %d MiB idle, %d MiB with the readers, who got %v", idle, peak(), answers)
	require.Less(t, peak(), idle+128)
	require.Equal(t, map[string]int{"200": 8, "503": 92}, answers)
	require.Equal(t, "200", statusOf(ask("/products/1")))

	t.Log("the port closes a connection past its limit")
	more := 0
	for more < 1000 && statusOf(ask("/nowhere")) == "404" {
		more++
	}
	require.InDelta(t, 1000-401, more, 8) // the time of the stalled readers may have run out
}
