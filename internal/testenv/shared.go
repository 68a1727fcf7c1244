package testenv

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"joorsync/internal/standalone/postgres"
)

// What the tests of one binary share. Main sets sharedDir, and stops the servers.
var (
	sharedDir    string
	errSharedDir = errors.New("add to this package's tests: func TestMain(m *testing.M) { testenv.Main(m) }")
	ownPostgres  *postgres.Server
	ownBackends  *Backends
)

// sharedPostgres returns a superuser's URL.
var sharedPostgres = sync.OnceValues(func() (_ string, err error) {
	if url := os.Getenv("JOORSYNC_TEST_DATABASE_URL"); url != "" || errSharedDir != nil {
		return url, errSharedDir
	}
	ownPostgres, err = postgres.Start(context.Background(), postgres.Options{Dir: filepath.Join(sharedDir, "postgres"), Disposable: true})
	if err != nil {
		return "", err
	}
	return ownPostgres.URL("postgres"), nil
})

// sharedBackends returns the Temporal server that this test binary starts.
var sharedBackends = sync.OnceValues(func() (_ *Backends, err error) {
	if errSharedDir != nil {
		return nil, errSharedDir
	}
	ownBackends, err = StartBackends(filepath.Join(sharedDir, "temporal"), "--disposable")
	return ownBackends, err
})

func stopShared() {
	if ownBackends != nil {
		_ = ownBackends.Stop()
	}
	if ownPostgres != nil {
		_ = ownPostgres.Stop()
	}
	_ = os.RemoveAll(sharedDir)
}
