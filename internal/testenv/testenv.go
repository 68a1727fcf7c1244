// Package testenv gives tests a real PostgreSQL, a real Temporal server and
// real joorsync processes.
//
// A test binary starts each server when a test first needs it. To use servers
// that already run, set JOORSYNC_TEST_DATABASE_URL (a superuser's URL) and
// JOORSYNC_TEST_TEMPORAL_ADDRESS. The package does not link Temporal's server:
// it runs joorsync-standalone for that.
package testenv

import (
	"crypto/rand"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Patience is the timeout of every wait. It is long, so that a busy machine fails no test.
const Patience = 2 * time.Minute

// Main runs the tests and then stops the servers that they shared. Call it
// from TestMain.
func Main(m *testing.M) {
	sharedDir, errSharedDir = os.MkdirTemp("", "joorsync-test")
	defer stopShared()
	m.Run()
}

// Eventually calls check until it returns nil. After Patience it fails the
// test with check's last error.
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	deadline := time.Now().Add(Patience)
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, 200*time.Millisecond) {
		err := check()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			require.NoError(t, err, "still failing after %s", Patience)
		}
		time.Sleep(pause)
	}
}

// freshName returns a random name that is valid for a database and for a namespace.
func freshName() string { return "test_" + strings.ToLower(rand.Text()[:12]) }
