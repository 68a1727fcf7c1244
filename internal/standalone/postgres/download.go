package postgres

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/gofrs/flock"
	"github.com/ulikunitz/xz"
)

const mavenCentral = "https://repo1.maven.org/maven2"

// releases gives the version to download for each major version. Never remove
// one: existing data directories can be opened only by their own.
var releases = map[int]string{noData: "18.3.0", 14: "14.18.0", 15: "15.13.0", 16: "16.9.0", 17: "17.5.0", 18: "18.3.0"}

// cacheDir returns where downloads are kept. Tests replace it.
var cacheDir = func() (string, error) {
	if os.Geteuid() == 0 {
		return "/var/cache", nil // Another user runs the programs, and cannot enter root's home.
	}
	return os.UserCacheDir()
}

// download returns the directory of a release's programs, fetching it once.
func download(ctx context.Context, o Options, major int) (string, error) {
	release, ok := releases[major]
	if !ok {
		return "", errors.New("this version of joorsync knows no download for it")
	}
	cache, err := cacheDir()
	if err != nil {
		return "", err
	}
	home := filepath.Join(cache, "joorsync", "postgres-"+release)
	if err := os.MkdirAll(filepath.Dir(home), 0o755); err != nil {
		return "", err
	}
	lock := flock.New(home + ".lock")
	if _, err := lock.TryLockContext(ctx, pollInterval); err != nil {
		return "", err
	}
	defer lock.Close()

	bin := filepath.Join(home, "bin")
	if _, err := os.Stat(bin); err == nil {
		return bin, nil
	}
	cmp.Or(o.Log, slog.Default()).Info("downloading PostgreSQL, since none that fits is installed", "version", release, "to", home)
	_, notAlpine := os.Stat("/etc/alpine-release")
	jar, err := fetchJar(ctx, jarURL(o.Repository, release, runtime.GOOS, runtime.GOARCH, notAlpine == nil))
	if err != nil {
		return "", err
	}
	// Unpack beside home and rename, so that home is either complete or missing.
	partial := home + ".partial"
	if err := errors.Join(os.RemoveAll(partial), os.Mkdir(partial, 0o755)); err != nil {
		return "", err
	}
	defer os.RemoveAll(partial)
	if err := unpack(ctx, jar, partial); err != nil {
		return "", fmt.Errorf("unpack the download: %w", err)
	}
	return bin, os.Rename(partial, home)
}

// jarURL returns where a Maven repository keeps the zonky project's build for a platform.
func jarURL(repository, release, goos, arch string, alpine bool) string {
	switch arch {
	case "arm64":
		arch = "arm64v8"
	case "arm":
		machine, _ := exec.Command("uname", "-m").Output() // such as armv7l
		arch = fmt.Sprintf("arm32%.2s", bytes.TrimPrefix(machine, []byte("arm")))
	}
	artifact := "embedded-postgres-binaries-" + goos + "-" + arch
	if alpine {
		artifact += "-alpine"
	}
	repository = strings.TrimSuffix(cmp.Or(repository, mavenCentral), "/")
	return fmt.Sprintf("%s/io/zonky/test/postgres/%s/%s/%[2]s-%[3]s.jar", repository, artifact, release)
}

// fetchJar downloads a jar, and checks its SHA-256 if the repository has one for it.
func fetchJar(ctx context.Context, url string) (*zip.Reader, error) {
	jar, err := get(ctx, url)
	if err != nil {
		return nil, err
	}
	sum, err := get(ctx, url+".sha256")
	if err != nil && !errors.Is(err, errNotServed) {
		return nil, err
	}
	if err == nil && string(sum) != fmt.Sprintf("%x", sha256.Sum256(jar)) {
		return nil, errors.New("downloaded checksums do not match")
	}
	return zip.NewReader(bytes.NewReader(jar), int64(len(jar)))
}

var errNotServed = errors.New("the repository does not serve")

func get(ctx context.Context, url string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%w %s: %s", errNotServed, request.URL.Redacted(), response.Status)
	}
	return io.ReadAll(response.Body)
}

// unpack extracts the jar's .txz archive into dir. os.Root keeps every entry
// inside dir, whatever its name and whatever links lead to it.
func unpack(ctx context.Context, jar *zip.Reader, dir string) error {
	i := slices.IndexFunc(jar.File, func(f *zip.File) bool { return strings.HasSuffix(f.Name, ".txz") })
	if i < 0 {
		return errors.New("it holds no .txz archive")
	}
	txz, err := jar.File[i].Open()
	if err != nil {
		return err
	}
	defer txz.Close()
	plain, err := xz.NewReader(bufio.NewReader(txz))
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for archive := tar.NewReader(plain); ctx.Err() == nil; {
		entry, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := unpackEntry(root, entry, archive); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func unpackEntry(root *os.Root, entry *tar.Header, content io.Reader) error {
	if err := root.MkdirAll(filepath.Dir(entry.Name), 0o755); err != nil {
		return err
	}
	switch entry.Typeflag {
	case tar.TypeDir:
		return root.MkdirAll(entry.Name, 0o755)
	case tar.TypeSymlink:
		return errors.Join(root.RemoveAll(entry.Name), root.Symlink(entry.Linkname, entry.Name)) // An archive may list a link twice.
	case tar.TypeLink:
		return root.Link(entry.Linkname, entry.Name)
	case tar.TypeReg:
		file, err := root.OpenFile(entry.Name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, entry.FileInfo().Mode().Perm())
		if err != nil {
			return err
		}
		_, err = io.Copy(file, content)
		return errors.Join(err, file.Close())
	default:
		return fmt.Errorf("%s is not a file, directory or link", entry.Name)
	}
}
