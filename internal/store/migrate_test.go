package store_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"joorsync/internal/store"
	"joorsync/internal/store/inbox"
	"joorsync/internal/store/mirror"
	"joorsync/internal/testenv"
)

func TestProcessesThatStartTogetherMigrateInTurn(t *testing.T) {
	t.Parallel()
	url := testenv.Database(t)
	var together errgroup.Group
	for range 4 {
		mirror, err := mirror.Open(url, 1)
		require.NoError(t, err)
		t.Cleanup(mirror.Close)
		inbox, err := inbox.Open(url, 1)
		require.NoError(t, err)
		t.Cleanup(inbox.Close)
		together.Go(func() error { return mirror.Migrate(t.Context()) })
		together.Go(func() error { return inbox.Migrate(t.Context()) })
	}
	require.NoError(t, together.Wait())
}

func TestASchemaOfAnotherBuildIsRefused(t *testing.T) {
	t.Parallel()
	empty, err := mirror.Open(testenv.Database(t), 1)
	require.NoError(t, err)
	defer empty.Close()
	require.ErrorContains(t, empty.CheckSchema(t.Context()), "run joorsync migrate")

	m := newTestMirror(t)
	require.NoError(t, m.CheckSchema(t.Context()))
	m.exec(`INSERT INTO joor.mirror_migrations (version_id, is_applied) VALUES (9999, true)`)
	require.ErrorIs(t, m.CheckSchema(t.Context()), store.ErrNewerSchema)
	require.ErrorIs(t, m.Migrate(t.Context()), store.ErrNewerSchema)
}

func TestAMalformedURLIsNotQuoted(t *testing.T) {
	_, err := mirror.Open("postgres://me:hun/ter2@host/db", 1)
	require.ErrorContains(t, err, "DATABASE_URL is not a valid PostgreSQL URL")
	require.NotContains(t, err.Error(), "hun")
}
