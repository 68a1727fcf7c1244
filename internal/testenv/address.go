package testenv

import (
	"io"
	"net"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// address simulates a DNS name or a floating IP address. When its target changes, new
// connections reach the new server, and open ones stay with the old.
type address struct {
	host   string
	target atomic.Value // a host:port
}

func newAddress(t testing.TB, target string) *address {
	t.Helper()
	a := &address{host: FreeAddress(t)}
	a.target.Store(target)
	listener, err := net.Listen("tcp", a.host)
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go a.forward(client)
		}
	}()
	return a
}

func (a *address) forward(client net.Conn) {
	defer client.Close()
	server, err := net.Dial("tcp", a.target.Load().(string))
	if err != nil {
		return
	}
	go func() {
		defer server.Close()
		_, _ = io.Copy(server, client)
	}()
	_, _ = io.Copy(client, server)
}

// withHost returns a database's URL with another host:port.
func withHost(t testing.TB, databaseURL, host string) string {
	t.Helper()
	u, err := url.Parse(databaseURL)
	require.NoError(t, err)
	u.Host = host
	return u.String()
}
