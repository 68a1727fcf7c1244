package e2e

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/pimsim"
	"joorsync/internal/testenv"
)

// withMasterKey is the setting without which no destination can be added.
func withMasterKey() map[string]string {
	return map[string]string{"JOORSYNC_MASTER_KEY": upgradeMasterKey}
}

// listen serves a handler on loopback until the test ends, and returns its URL.
func listen(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		server.CloseClientConnections() // or Close would wait for a request that stalls
		server.Close()
	})
	return server.URL
}

// addDestinationAt runs joorsync destination add, and returns the signing secret.
func addDestinationAt(t *testing.T, stack *testenv.Stack, name, url, definition string) string {
	t.Helper()
	add := stack.Command("destination", "add", name, "--url", url, "--file", "-")
	add.Stdin = strings.NewReader(cmp.Or(definition, "{}"))
	result := testenv.Finish(t, add)
	require.Zero(t, result.Code, result.Stderr)
	return regexp.MustCompile(`(?m)^whsec_\S+$`).FindString(result.Stdout)
}

// addReceiver adds a destination with a simulated receiver, which must see no broken promise.
func addReceiver(t *testing.T, stack *testenv.Stack, name, definition string) *pimsim.Receiver {
	t.Helper()
	receiver := pimsim.New()
	require.NoError(t, receiver.Trust(addDestinationAt(t, stack, name, listen(t, receiver), definition)))
	t.Cleanup(func() { require.Empty(t, receiver.Faults()) })
	return receiver
}

// awaitInStep waits until a receiver holds exactly what the mirror does.
func awaitInStep(t *testing.T, stack *testenv.Stack, receiver *pimsim.Receiver) {
	t.Helper()
	testenv.Eventually(t, func() error {
		wrong, err := receiver.Differences(t.Context(), stack.DB)
		if err == nil && len(wrong) > 0 {
			return fmt.Errorf("the receiver differs from the mirror in %v", wrong)
		}
		return err
	})
}
