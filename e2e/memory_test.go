package e2e

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"github.com/stretchr/testify/require"

	"joorsync/internal/catalog"
	"joorsync/internal/joorsim"
	"joorsync/internal/testenv"
)

// The default is the fewest connections whose bodies, if held in memory, are well over the bound.
var memoryConnections = flag.Int("memory.connections", 12, "connections that send the largest body at once; the full run has 200")

func TestIngressStaysUnder256MiBWhileTheLargestBodiesPourIn(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the peak is read from /proc")
	}
	t.Parallel()
	s := testenv.NewStack(t, testenv.Options{})
	p := s.Start("ingress")
	p.AwaitLog("connected to the inbox")

	body := make([]byte, catalog.MaxBody)
	_, err := rand.NewChaCha8([32]byte{}).Read(body)
	require.NoError(t, err)
	signed, err := joorsim.Request(t.Context(), p.WebhookURL, "large", body)
	require.NoError(t, err)
	send := func(forged bool) string {
		req := signed.Clone(t.Context())
		req.Body, req.GetBody, req.Close = io.NopCloser(bytes.NewReader(body)), nil, true
		if forged {
			req.Header.Set(joorsim.Env()["JOOR_SIGNATURE_HEADER"], strings.Repeat("0", 64))
		}
		answer := ingressAnswer(req)
		if strings.HasPrefix(answer, "Post ") {
			return "cut off while sending"
		}
		return answer
	}

	tick := time.Tick(50 * time.Millisecond)
	for _, forged := range []bool{true, false} {
		done := make(chan string)
		for range *memoryConnections {
			go func() { done <- send(forged) }()
		}
		answers, small := map[string]int{}, 0
		for pending := *memoryConnections; pending > 0; {
			select {
			case answer := <-done:
				answers[answer]++
				pending--
			case <-tick:
				small++
				req, err := joorsim.Request(t.Context(), p.WebhookURL, fmt.Sprint("small-", forged, small), []byte("{}"))
				require.NoError(t, err)
				require.Equal(t, "200 ok", ingressAnswer(req), "the flood must not crowd out an ordinary delivery")
			}
		}
		t.Logf("forged=%t, beside %d ordinary deliveries: %v", forged, small, answers)
		if forged {
			require.Zero(t, answers["200 ok"])
		}
	}
	testenv.Eventually(t, func() error {
		if answer := send(false); answer != "200 ok" {
			return fmt.Errorf("the largest body, sent by itself: %s", answer)
		}
		return nil
	})

	proc, err := procfs.NewProc(p.Pid())
	require.NoError(t, err)
	status, err := proc.NewStatus()
	require.NoError(t, err)
	t.Logf("peak RSS: %d MiB", status.VmHWM>>20)
	require.Greater(t, status.VmHWM, uint64(catalog.MaxBody), "the figure must be that of the process that loaded a body")
	require.Less(t, status.VmHWM, uint64(256<<20))
}
