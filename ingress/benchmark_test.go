package ingress

import (
	"bufio"
	"context"
	"log/slog"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"

	"joorsync/internal/catalog"
	"joorsync/internal/config"
)

// sink takes every delivery at no cost.
type sink struct{}

func (sink) StartDelivery(context.Context, catalog.Delivery) (bool, error) { return true, nil }
func (sink) Put(context.Context, catalog.Delivery) error                   { return nil }
func (sink) Ping(context.Context) error                                    { return nil }

// BenchmarkDelivery is the ingress's own cost for a 2 kB delivery on loopback, net/http included.
func BenchmarkDelivery(b *testing.B) {
	ln, err := new(net.ListenConfig).Listen(b.Context(), "tcp", "127.0.0.1:0")
	require.NoError(b, err)
	go func() {
		_ = Serve(b.Context(), ln, Options{
			Accounts: config.Fixed{config.Resolve(config.DefaultAccount, scheme(nil), nil)}, Starter: sink{}, Inbox: sink{},
			Journal: noJournal{}, Log: slog.New(slog.DiscardHandler), Metrics: prometheus.NewRegistry(), Tolerance: time.Hour,
		})
	}()
	text := []byte(signed("d-1", strings.Repeat("x", 2000)).String())
	b.ReportAllocs()
	b.SetParallelism(16)
	b.RunParallel(func(pb *testing.PB) {
		c, err := new(net.Dialer).DialContext(b.Context(), "tcp", ln.Addr().String())
		if err != nil {
			b.Error(err)
			return
		}
		defer c.Close()
		answers := bufio.NewReader(c)
		for pb.Next() {
			_, _ = c.Write(text) // a failure shows in the answer
			status, _ := answers.Peek(len("HTTP/1.1 200"))
			if string(status) != "HTTP/1.1 200" {
				b.Errorf("answer %q", status)
				return
			}
			_, _ = answers.Discard(answers.Buffered())
		}
	})
}
