package postgres

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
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
	"testing/fstest"

	"github.com/stretchr/testify/require"
	"github.com/ulikunitz/xz"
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

func TestEachPlatformHasItsOwnJar(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		goos, arch string
		alpine     bool
		platform   string
	}{
		{"linux", "amd64", false, "linux-amd64"},
		{"linux", "arm64", false, "linux-arm64v8"},
		{"linux", "amd64", true, "linux-amd64-alpine"},
		{"linux", "arm64", true, "linux-arm64v8-alpine"},
		{"darwin", "amd64", false, "darwin-amd64"},
		{"darwin", "arm64", false, "darwin-arm64v8"},
	} {
		name := "embedded-postgres-binaries-" + c.platform
		path := "/io/zonky/test/postgres/" + name + "/18.3.0/" + name + "-18.3.0.jar"
		require.Equal(t, "https://repo1.maven.org/maven2"+path, jarURL("", "18.3.0", c.goos, c.arch, c.alpine))
		require.Equal(t, "https://mirror.example/m2"+path, jarURL("https://mirror.example/m2/", "18.3.0", c.goos, c.arch, c.alpine))
	}
}

// packJar packs empty files and links the way a release is packed.
func packJar(t *testing.T, entries ...tar.Header) []byte {
	t.Helper()
	var jar bytes.Buffer
	zipped := zip.NewWriter(&jar)
	txz, err := zipped.Create("postgres.txz")
	require.NoError(t, err)
	compressed, err := xz.NewWriter(txz)
	require.NoError(t, err)
	archive := tar.NewWriter(compressed)
	for _, entry := range entries {
		require.NoError(t, archive.WriteHeader(&entry))
	}
	require.NoError(t, errors.Join(archive.Close(), compressed.Close(), zipped.Close()))
	return jar.Bytes()
}

func unpackEntries(ctx context.Context, t *testing.T, dir string, entries ...tar.Header) error {
	t.Helper()
	packed := packJar(t, entries...)
	jar, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	require.NoError(t, err)
	return unpack(ctx, jar, dir)
}

func TestUnpackingKeepsLinksAndModes(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	link := tar.Header{Name: "lib/libpq.so", Typeflag: tar.TypeSymlink, Linkname: "libpq.so.5"}
	require.NoError(t, unpackEntries(t.Context(), t, dir,
		tar.Header{Name: "share/postgresql/", Typeflag: tar.TypeDir}, link, tar.Header{Name: "lib/libpq.so.5", Mode: 0o700}, link,
		tar.Header{Name: "lib/libpq.so.5.18", Typeflag: tar.TypeLink, Linkname: "lib/libpq.so.5"}))

	require.DirExists(t, filepath.Join(dir, "share/postgresql"))
	require.FileExists(t, filepath.Join(dir, "lib/libpq.so.5.18"))
	target, err := os.Readlink(filepath.Join(dir, link.Name))
	require.NoError(t, err)
	require.Equal(t, link.Linkname, target)
	info, err := os.Stat(filepath.Join(dir, link.Name))
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o700), info.Mode())
}

func TestUnpackingWritesNothingOutsideItsDirectory(t *testing.T) {
	t.Parallel()
	outside := t.TempDir()
	dir := filepath.Join(outside, "inside")
	require.NoError(t, os.Mkdir(dir, 0o700))
	escaped := filepath.Join(outside, "escaped")
	for _, entries := range [][]tar.Header{
		{{Name: "../escaped"}},
		{{Name: escaped}},
		{{Name: "up", Typeflag: tar.TypeSymlink, Linkname: ".."}, {Name: "up/escaped"}},
		{{Name: "link", Typeflag: tar.TypeSymlink, Linkname: escaped}, {Name: "link"}},
	} {
		require.Error(t, unpackEntries(t.Context(), t, dir, entries...))
		require.NoFileExists(t, escaped)
	}
}

func TestAJarNeedsNoChecksumButMustExist(t *testing.T) {
	t.Parallel()
	repository := httptest.NewServer(http.FileServerFS(fstest.MapFS{"a.jar": {Data: packJar(t)}}))
	defer repository.Close()
	_, err := fetchJar(t.Context(), repository.URL+"/a.jar")
	require.NoError(t, err)

	_, err = fetchJar(t.Context(), strings.Replace(repository.URL, "//", "//user:hunter2@", 1)+"/b.jar")
	require.ErrorContains(t, err, "/b.jar: 404")
	require.NotContains(t, err.Error(), "hunter2")
}

func TestADownloadEndsWithItsContext(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	repository := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	}))
	defer repository.Close()
	_, err := fetchJar(ctx, repository.URL+"/a.jar")
	require.ErrorIs(t, err, context.Canceled)
	require.ErrorIs(t, unpackEntries(ctx, t, t.TempDir(), tar.Header{Name: "file"}), context.Canceled)
}
