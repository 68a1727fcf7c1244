package postgres

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// standInJar is packed like a release, but its programs are scripts that run
// this machine's PostgreSQL.
func standInJar(t *testing.T) []byte {
	owner, err := chooseOwner("")
	require.NoError(t, err)
	local, err := findPrograms(t.Context(), Options{}, noData, owner)
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, "bin"), 0o755))
	for _, name := range []string{"initdb", "pg_ctl", "postgres"} {
		script := fmt.Sprintf("#!/bin/sh\nexec '%s' \"$@\"\n", filepath.Join(local.dir, name))
		require.NoError(t, os.WriteFile(filepath.Join(dir, "bin", name), []byte(script), 0o755))
	}
	txz, err := exec.Command("tar", "-C", dir, "-cJf", "-", "bin").Output()
	if err != nil {
		t.Skipf("tar cannot write xz here: %v", err)
	}
	var jar bytes.Buffer
	archive := zip.NewWriter(&jar)
	entry, err := archive.Create("postgres.txz")
	require.NoError(t, err)
	_, err = entry.Write(txz)
	require.NoError(t, err)
	require.NoError(t, archive.Close())
	return jar.Bytes()
}

// Not parallel: it replaces cacheDir and installedDirs.
func TestDownloadsOnceWhenNoneIsInstalled(t *testing.T) {
	jar := standInJar(t)
	var damaged atomic.Bool
	repository := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.HasSuffix(r.URL.Path, ".jar.sha256"):
			_, _ = fmt.Fprintf(w, "%x", sha256.Sum256(jar))
		case damaged.Load():
			_, _ = w.Write(jar[1:])
		default:
			_, _ = w.Write(jar)
		}
	}))
	defer repository.Close()

	// Unlike t.TempDir, this one is open to the user that runs PostgreSQL for root.
	cache, err := os.MkdirTemp("", "joorsync-cache")
	require.NoError(t, err)
	defer os.RemoveAll(cache)
	require.NoError(t, os.Chmod(cache, 0o755))
	defer func(usual func() (string, error)) { cacheDir = usual }(cacheDir)
	cacheDir = func() (string, error) { return cache, nil }
	defer func(usual func(context.Context) []string) { installedDirs = usual }(installedDirs)
	installedDirs = func(context.Context) []string { return nil }
	o := Options{Dir: t.TempDir(), Disposable: true, Repository: repository.URL, Log: slog.New(slog.DiscardHandler)}

	damaged.Store(true)
	_, err = Start(t.Context(), o)
	require.ErrorContains(t, err, "checksums do not match")
	require.ErrorContains(t, err, "put its bin directory on PATH")

	damaged.Store(false)
	s, err := Start(t.Context(), o)
	require.NoError(t, err)
	defer func() { require.NoError(t, s.Stop()) }()
	require.Equal(t, "UTF8", query(t, s, "SHOW server_encoding"))

	repository.Close()
	dir, err := download(t.Context(), o, noData)
	require.NoError(t, err)
	require.FileExists(t, filepath.Join(dir, "postgres"))
}
