package testenv

import (
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/store"
)

const storeConnections = 8

// Mirror returns a fresh, migrated mirror.
func Mirror(t testing.TB) *store.Store {
	t.Helper()
	return MirrorAt(t, Database(t))
}

// MirrorAt opens and migrates the mirror at url, for a test that also runs SQL there.
func MirrorAt(t testing.TB, url string) *store.Store {
	t.Helper()
	mirror, err := store.Open(url, storeConnections)
	require.NoError(t, err)
	t.Cleanup(mirror.Close)
	require.NoError(t, mirror.Migrate(t.Context()))
	return mirror
}

// Inbox returns a fresh, migrated inbox in a database of its own.
func Inbox(t testing.TB) *store.Inbox {
	t.Helper()
	return InboxAt(t, Database(t))
}

// InboxAt is like MirrorAt, for an inbox.
func InboxAt(t testing.TB, url string) *store.Inbox {
	t.Helper()
	inbox, err := store.OpenInbox(url, storeConnections)
	require.NoError(t, err)
	t.Cleanup(inbox.Close)
	require.NoError(t, inbox.Migrate(t.Context()))
	return inbox
}
