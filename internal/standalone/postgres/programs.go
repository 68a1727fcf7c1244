package postgres

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// oldestMajor is the oldest PostgreSQL with which new data is created.
const oldestMajor = 14

// programs is a directory that holds initdb and postgres, and who runs them.
type programs struct {
	dir   string
	owner *syscall.Credential
}

// command does not pass on joorsync's environment, which holds secrets.
func (p programs) command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(p.dir, name), args...)
	cmd.Dir = "/"
	cmd.Env = []string{"LC_ALL=C", "PATH=" + os.Getenv("PATH"), "LD_LIBRARY_PATH=" + os.Getenv("LD_LIBRARY_PATH")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: p.owner}
	return cmd
}

// major returns the major version. It fails if the directory has only client
// programs, or if the owner cannot run them.
func (p programs) major(ctx context.Context) (int, error) {
	if _, err := os.Stat(filepath.Join(p.dir, "initdb")); err != nil {
		return 0, err
	}
	out, err := p.command(ctx, "postgres", "--version").CombinedOutput()
	if err != nil {
		return 0, fmt.Errorf("%w: %s", err, out)
	}
	var major int
	_, err = fmt.Sscanf(string(out), "postgres (PostgreSQL) %d", &major)
	return major, err
}

// findPrograms returns the first installed PostgreSQL that can open data of the
// given major version, or else a downloaded one.
func findPrograms(ctx context.Context, o Options, major int, owner *syscall.Credential) (programs, error) {
	for _, dir := range installedDirs(ctx) {
		p := programs{dir, owner}
		if found, err := p.major(ctx); err == nil && (found == major || major == noData && found >= oldestMajor) {
			return p, nil
		}
	}
	if err := ctx.Err(); err != nil {
		return programs{}, err
	}
	wanted := "PostgreSQL"
	if major != noData {
		wanted = fmt.Sprintf("PostgreSQL %d, which wrote the data in %s,", major, o.Dir)
	}
	dir, err := download(ctx, o, major)
	if err == nil {
		_, err = programs{dir, owner}.major(ctx)
	}
	if err != nil {
		return programs{}, fmt.Errorf("%s is not installed, and downloading it failed: %w; install it, or put its bin directory on PATH", wanted, err)
	}
	return programs{dir, owner}, nil
}

// installedDirs lists where PostgreSQL may be installed, best first. Tests replace it.
var installedDirs = func(ctx context.Context) []string {
	dirs := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return !filepath.IsAbs(dir) })
	if out, err := exec.CommandContext(ctx, "pg_config", "--bindir").Output(); err == nil {
		dirs = append(dirs, strings.TrimSpace(string(out)))
	}
	for _, pattern := range []string{
		"/usr/lib/postgresql/*/bin",         // Debian, Ubuntu
		"/usr/pgsql-*/bin",                  // Red Hat
		"/opt/homebrew/opt/postgresql*/bin", // Homebrew on Apple silicon
		"/usr/local/opt/postgresql*/bin",    // Homebrew on Intel
	} {
		matches, _ := filepath.Glob(pattern)
		slices.Reverse(matches) // newest first
		dirs = append(dirs, matches...)
	}
	return dirs
}
