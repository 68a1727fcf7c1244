package ingress

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/joor/signature"
)

func TestAFewRejectedRequestsAreSavedPrivately(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "captured")
	in := startIngress(t, func(opts *Options, _ *limits) { opts.CaptureDir = dir })
	saved := func() int {
		files, err := os.ReadDir(dir)
		require.NoError(t, err)
		return len(files)
	}
	r := signed("d-1", "{\r\n}\n").with("unknown key")
	in.send(r.with("key"))
	in.send(r.to("/webhooks/joor/nobody"))
	in.send(signed("d-1", strings.Repeat("x", maxCaptureBody+1)).with("unknown key"))
	require.Zero(t, saved(), "accepted, misdirected and large requests are not saved")

	for range maxCaptures + 2 {
		require.Contains(t, in.send(r), "503 the signature does not match")
	}
	require.Equal(t, maxCaptures, saved())

	name := filepath.Join(dir, "rejected-2.http")
	require.NoError(t, os.Remove(name))
	r.chunked = true
	require.Contains(t, in.send(r.to("/webhooks/joor/unset")), "503 account unset has webhooks turned off")
	file, err := os.Open(name)
	require.NoError(t, err)
	defer file.Close()
	info, err := file.Stat()
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o600), info.Mode())

	request, err := signature.ReadRequest(file)
	require.NoError(t, err)
	require.Equal(t, r.body, string(request.Bodies[0]))
	found, err := signature.Detect(request, "unknown key", "")
	require.NoError(t, err)
	require.Equal(t, "{timestamp}.{body}", found.Settings.SignedContent)
}
