package testenv

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"
)

// builds holds, by program name, the function that builds it once.
var builds sync.Map

// Binary returns the path of the program in cmd/name, built from the current source.
func Binary(t testing.TB, name string) string {
	t.Helper()
	path, err := Build(name)
	require.NoError(t, err)
	return path
}

// Build is Binary for callers that are not tests.
func Build(name string) (string, error) {
	once, _ := builds.LoadOrStore(name, sync.OnceValues(func() (string, error) { return build(name) }))
	return once.(func() (string, error))()
}

// build writes to bin/test, which all test binaries and later runs share, so that
// go build can skip linking a program that is up to date.
func build(name string) (string, error) {
	out, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "joorsync").Output()
	if err != nil {
		return "", fmt.Errorf("find the module: %w", err)
	}
	root := strings.TrimSpace(string(out))
	if err := trackSources(root); err != nil {
		return "", err
	}
	path := filepath.Join(root, "bin", "test", name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	cmd := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", path, "./cmd/"+name)
	cmd.Dir = root
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build %s: %w\n%s", name, err, out)
	}
	return path, nil
}

// trackSources opens every source directory. go test then counts them as the
// test's inputs, and does not reuse a cached pass after the programs changed.
func trackSources(root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != root && (entry.Name()[0] == '.' || entry.Name() == "bin" || entry.Name() == "joorsync-data") {
			return fs.SkipDir
		}
		return nil
	})
}
