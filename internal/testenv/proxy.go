package testenv

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/Shopify/toxiproxy/v2"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"
)

// Proxy is a TCP proxy in which a test can cause faults. Each fault replaces
// the last one.
type Proxy struct {
	Address string

	t     testing.TB
	proxy *toxiproxy.Proxy
}

// NewProxy starts a proxy in front of a host:port.
func NewProxy(t testing.TB, upstream string) *Proxy {
	t.Helper()
	p := &Proxy{Address: FreeAddress(t), t: t}
	server := toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop())
	p.proxy = toxiproxy.NewProxy(server, upstream, p.Address, upstream)
	require.NoError(t, p.proxy.Start())
	t.Cleanup(p.Cut)
	return p
}

// ProxyDatabase starts a proxy in front of a database, and returns it with the
// URL that leads through it.
func ProxyDatabase(t testing.TB, databaseURL string) (*Proxy, string) {
	t.Helper()
	u, err := url.Parse(databaseURL)
	require.NoError(t, err)
	p := NewProxy(t, u.Host)
	u.Host = p.Address
	return p, u.String()
}

// Cut closes every connection and refuses new ones, like a server that is down.
func (p *Proxy) Cut() { p.proxy.Stop() }

// Freeze accepts connections and holds all their bytes until Restore, like a
// server that hangs.
func (p *Proxy) Freeze() { p.Delay(time.Hour) }

// Delay holds bytes for d in each direction.
func (p *Proxy) Delay(d time.Duration) {
	p.t.Helper()
	p.Restore()
	for _, stream := range []string{"upstream", "downstream"} {
		toxic := fmt.Sprintf(`{"type": "latency", "stream": %q, "attributes": {"latency": %d}}`, stream, d.Milliseconds())
		_, err := p.proxy.Toxics.AddToxicJson(strings.NewReader(toxic))
		require.NoError(p.t, err)
	}
}

// Restore ends the fault. Bytes that were held then arrive.
func (p *Proxy) Restore() {
	p.t.Helper()
	p.proxy.Toxics.ResetToxics(context.Background())
	if !p.proxy.Enabled {
		require.NoError(p.t, p.proxy.Start())
	}
}
