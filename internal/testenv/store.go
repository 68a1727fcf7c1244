package testenv

import (
	"testing"

	"joorsync/internal/store/inbox"
	"joorsync/internal/store/mirror"

	"github.com/stretchr/testify/require"
)

const storeConnections = 8

// Mirror returns a fresh, migrated mirror.
func Mirror(t testing.TB) *mirror.Store {
	t.Helper()
	return MirrorAt(t, Database(t))
}

// MirrorAt opens and migrates the mirror at url, for a test that also runs SQL there.
func MirrorAt(t testing.TB, url string) *mirror.Store {
	t.Helper()
	mirror, err := mirror.Open(url, storeConnections)
	require.NoError(t, err)
	t.Cleanup(mirror.Close)
	require.NoError(t, mirror.Migrate(t.Context()))
	return mirror
}

// Inbox returns a fresh, migrated inbox in a database of its own.
func Inbox(t testing.TB) *inbox.Store {
	t.Helper()
	return InboxAt(t, Database(t))
}

// InboxAt is like MirrorAt, for an inbox.
func InboxAt(t testing.TB, url string) *inbox.Store {
	t.Helper()
	inbox, err := inbox.Open(url, storeConnections)
	require.NoError(t, err)
	t.Cleanup(inbox.Close)
	require.NoError(t, inbox.Migrate(t.Context()))
	return inbox
}
