package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	embedded "github.com/fergusstrange/embedded-postgres"
	"github.com/gofrs/flock"
)

// releases gives the download for each major version. Never drop a major
// version from it: data directories out there need theirs.
var releases = map[int]embedded.PostgresVersion{
	noData: embedded.V18,
	14:     embedded.V14,
	15:     embedded.V15,
	16:     embedded.V16,
	17:     embedded.V17,
	18:     embedded.V18,
}

// cacheDir returns where downloads are kept. It is a variable for tests.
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
	home := filepath.Join(cache, "joorsync", "postgres-"+string(release))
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
	fetched := make(chan error, 1)
	go func() { fetched <- fetch(release, o.Repository, home) }()
	select {
	case err := <-fetched:
		return bin, err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// fetch unpacks a release at home, whole or not at all.
//
// The library has no call that only downloads, and its way of running a server
// fits neither root nor data that must last: it deletes data of another version.
// So it is given an encoding that stops it at initdb, the step after unpacking.
func fetch(release embedded.PostgresVersion, repository, home string) error {
	work := home + ".partial"
	if err := os.RemoveAll(work); err != nil {
		return err
	}
	defer os.RemoveAll(work)
	unpacked := filepath.Join(work, "unpacked")
	config := embedded.DefaultConfig().Version(release).Port(0).Encoding("none").Logger(io.Discard).
		CachePath(work).RuntimePath(filepath.Join(work, "runtime")).BinariesPath(unpacked)
	if repository != "" {
		config = config.BinaryRepositoryURL(strings.TrimSuffix(repository, "/"))
	}
	if err := embedded.NewDatabase(config).Start(); !strings.HasPrefix(fmt.Sprint(err), "unable to init database") {
		return err
	}
	return os.Rename(unpacked, home)
}
