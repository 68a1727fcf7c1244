package testenv

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Tool finds an outside program on PATH, by any of its names. Without one the
// test is skipped, or fails if JOORSYNC_TEST_TOOLS is "required".
func Tool(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	reason := strings.Join(names, " or ") + " is not on PATH"
	require.NotEqual(t, "required", os.Getenv("JOORSYNC_TEST_TOOLS"), reason)
	t.Skip(reason)
	return ""
}
