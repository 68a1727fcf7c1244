package testenv_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// The outage tests prove nothing unless the faults are real.
func TestProxyFaultsAreRealAndEnd(t *testing.T) {
	t.Parallel()
	proxy, url := testenv.ProxyDatabase(t, testenv.Database(t))
	pool := testenv.Pool(t, url)
	require.NoError(t, pool.Ping(t.Context()))

	proxy.Freeze()
	answered := make(chan error, 1)
	go func() { answered <- pool.Ping(context.Background()) }()
	select {
	case <-answered:
		require.FailNow(t, "a frozen server answered")
	case <-time.After(200 * time.Millisecond):
	}
	proxy.Restore()
	require.NoError(t, <-answered)

	proxy.Cut()
	require.Error(t, pool.Ping(t.Context()))
	proxy.Restore()
	require.NoError(t, pool.Ping(t.Context()))
}
